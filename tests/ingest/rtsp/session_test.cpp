// Cameras whose RTSP replies, logins or timing are odd.

#include <fmt/ranges.h>
#include <glib.h>

#include "core/base/owned.hpp"
#include "ingest/probe.hpp"
#include "tests/ingest/rtsp/quirks.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using StringRef = const std::string&;

bool has(StringRef text, StringRef part) { return text.find(part) != std::string::npos; }

/// Adds to `script` that it refuses a SETUP unless its URL ends so.
CameraScript with_track_at(StringRef ending, CameraScript script) {
  script.edit_reply = [ending, edit = script.edit_reply](StringRef request, std::string& reply) {
    if (edit) edit(request, reply);
    const std::string uri = text_after(request, " ", " ");
    if (request.starts_with("SETUP") && !(uri.starts_with("rtsp://") && uri.ends_with(ending))) {
      set_status(reply, 404);
    }
  };
  return script;
}

/// Answers the requests that hold `text` with a status, or by hanging up if that is 0.
CameraScript refusing(StringRef text, int status, StringRef headers = "") {
  return {.edit_reply = [=](StringRef request, std::string& reply) {
    if (has(request, text)) set_status(reply, status, headers);
    if (has(request, text) && status == 0) reply.clear();
  }};
}

TEST(RtspSession, PlaysDespiteOddDescriptions) {
  const auto first_track = [](StringRef lines) {
    return with_track_at("/stream/video",
                         replacing("m=video", lines + "\r\na=control:audio\r\nm=video"));
  };
  expect_all_flawless(
      KnownClip(small_footage()),
      {{"base without scheme",
        with_track_at("/stream/video", replacing("Base: rtsp://", "Base: "))},
       {"base of another host",
        with_track_at("/stream/video", replacing("//127.0.0.1", "//camera.invalid"))},
       {"no base", with_track_at("/stream/video", replacing("Content-Base", "X-Base"))},
       {"no session control", replacing("a=control:*\r\n", "")},
       {"no track control", with_track_at("/stream/", replacing("a=control:video\r\n", ""))},
       {"absolute control", with_track_at("d/v", replacing(":video", ":rtsp://camera.invalid/v"))},
       {"control with slash", with_track_at("/stream/video", replacing(":video", ":/video"))},
       {"bare", replacing("v=0\r\ns=camera\r\na=control:*\r\n", "")},
       {"junk lines", replacing("s=camera\r\n", "s=\r\n\r\n junk\r\na=\r\nc=IN\r\n")},
       {"lower case", replacing("H264/90000", "h264/90000 ")},
       {"no clock rate", replacing("H264/90000", "H264")},
       {"rtpmap of another type", replacing("rtpmap:96", "rtpmap:97")},
       {"several formats", replacing("AVP 96\r\n", "AVP 98 96\r\na=rtpmap:98 VP8/90000\r\n")},
       {"no parameter sets", replacing("sprop-parameter-sets", "x")},
       {"bad parameter sets", replacing("sets=", "sets=Z0JCQg==,aP8=,!!,;x=")},
       {"broken audio",
        first_track("m=audio 0 RTP/AVP 98\r\na=rtpmap:98 MPEG4-GENERIC/8000\r\na=fmtp:99 a=b")},
       {"backchannel", first_track("m=audio 0 RTP/AVP 0\r\na=sendonly")},
       {"other video first", first_track("m=video 0 RTP/AVP 96\r\na=rtpmap:96 MP4V-ES/90000")}});
}

TEST(RtspSession, FindsTheTrackOfAUrlWithAQuery) {
  const KnownClip known(small_footage());
  for (const char* track : {"/stream?channel=1/video", "/stream/video?channel=1/"}) {
    WatchedCamera(known, with_track_at(track, {}), {.stall_timeout = patience}, "?channel=1")
        .expect_flawless(3);
  }
}

TEST(RtspSession, PlaysDespiteOddReplies) {
  const auto after_each_frame = [](StringRef extra) {
    return CameraScript{.edit_bytes = [=](int, std::string& bytes) { bytes += extra; }};
  };
  const auto moved_to = [](StringRef method, bool absolute) {
    return with_track_at("/moved/video", {.edit_reply = [=](StringRef request, std::string& reply) {
                           const std::string uri = text_after(request, " ", " ");
                           if (!request.starts_with(method) || has(uri, "/moved")) return;
                           set_status(reply, 302,
                                      fmt::format("Location: {}/moved\r\n", absolute ? uri : ""));
                         }});
  };
  expect_all_flawless(
      KnownClip(small_footage()),
      {{"bare line feeds", replacing("\r", "")},
       {"wrong CSeq", replacing("CSeq: ", "cseq:9")},
       {"odd Authentication-Info", replacing("CSeq", "Authentication-Info: =x\r\nCSeq")},
       {"no reason", replacing("200 OK", "200")},
       {"spaces in Session", replacing("1234;timeout", "1234 ; timeout")},
       {"no Transport", replacing("Transport:", "X:")},
       {"other channels", replacing("interleaved=0-1", "interleaved=4-5")},
       {"no OPTIONS", refusing("OPTIONS", 501)},
       {"PLAY only by track", refusing("/stream/ RTSP", 460)},
       {"redirect", moved_to("DESCRIBE", true)},
       {"relative redirect", moved_to("OPTIONS", false)},
       {"video before the reply to PLAY", {.streams_before_play_reply = true}},
       {"blank lines", after_each_frame("\r\n")},
       {"padding", after_each_frame(std::string(5, '\0'))},
       {"garbage", after_each_frame("\xfe junk $\xff\xff\xff\x01 more")},
       {"empty packets", after_each_frame(std::string("$\0\0\0", 4))},
       {"unasked replies", after_each_frame("RTSP/1.0 200 OK\r\nContent-Length: 1\r\n\r\n$")}});
}

TEST(RtspSession, AnswersTheCamerasOwnRequestsAndSaysGoodbye) {
  const ScriptedCamera camera(Clip::make(small_footage()),
                              {.edit_bytes = [](int, std::string& bytes) {
                                bytes += "OPTIONS * RTSP/1.0\r\nCSeq: 77\r\n\r\n";
                              }});
  const auto got = [&](StringRef start) {
    return wait_until([&] {
      return std::ranges::any_of(camera.requests(),
                                 [&](StringRef text) { return text.starts_with(start); });
    });
  };
  std::optional<Watcher> watcher(std::in_place, patient_settings(camera.url()));
  EXPECT_TRUE(got("RTSP/1.0 200 OK\r\nCSeq: 77"));
  watcher.reset();
  EXPECT_TRUE(got("TEARDOWN"));
}

std::string hashed(StringRef algorithm, const std::vector<std::string>& parts) {
  const std::string text = fmt::to_string(fmt::join(parts, ":"));
  const auto type = algorithm.starts_with("SHA-256") ? G_CHECKSUM_SHA256 : G_CHECKSUM_MD5;
  return Owned<char, g_free>(g_compute_checksum_for_string(type, text.c_str(), -1)).get();
}

/// Whether a request answers one of the Digest challenges, as RFC 7616 says.
bool answers(StringRef request, StringRef challenges) {
  const auto field = [&](StringRef name) { return text_after(request, " " + name + "=\"", "\""); };
  const std::string nonce = field("nonce");
  if (nonce.empty() || !has(challenges, "nonce=\"" + nonce + "\"")) return false;
  const std::string challenge = text_after(challenges, "nonce=\"" + nonce + "\"");
  const std::string algorithm = text_after(challenge, "algorithm=", ",");
  std::string secret = hashed(algorithm, {"admin", "a, b", "sesame"});
  if (algorithm.ends_with("-sess")) secret = hashed(algorithm, {secret, nonce, field("cnonce")});
  std::vector parts{secret, nonce};
  if (has(challenge, "qop")) {
    parts.insert(parts.end(), {text_after(request, " nc=", ",\r"), field("cnonce"), "auth"});
  }
  parts.push_back(hashed(algorithm, {request.substr(0, request.find(' ')), field("uri")}));
  return field("response") == hashed(algorithm, parts) &&
         field("opaque") == text_after(challenge, "opaque=\"", "\"");
}

std::string challenge(StringRef nonce, StringRef more = "") {
  return fmt::format("WWW-Authenticate: Digest realm=\"a, b\", nonce=\"{}\"{}\r\n", nonce, more);
}

CameraScript asking(StringRef challenges) {
  return {.edit_reply = [=](StringRef request, std::string& reply) {
    if (!answers(request, challenges)) set_status(reply, 401, challenges);
  }};
}

/// Takes each nonce for one request only.
CameraScript renewing_nonce(StringRef more) {
  return {.edit_reply = [=, nonce = 0](StringRef request, std::string& reply) mutable {
    const std::string current = challenge(std::to_string(nonce), more);
    if (!answers(request, current)) return set_status(reply, 401, current);
    ++nonce;
  }};
}

ingest::SourceSettings with_password(StringRef password) {
  return {.address = {.user = "admin", .password = password}, .stall_timeout = patience / 2};
}

Quirks logins() {
  const std::string basic = "WWW-Authenticate: Basic realm=\"a\"\r\n";
  const std::string md5 = challenge("1", ", algorithm=MD5");
  const std::string sha256 = challenge("2", ", algorithm=SHA-256, qop=auth");
  return {{"plain", asking(challenge("1"))},
          {"qop", asking(challenge("1", ", qop=\"auth-int,auth\", opaque=\"x\""))},
          {"session", asking(challenge("1", ", qop=\"auth\", algorithm=MD5-sess"))},
          {"SHA-256", asking(sha256)},
          {"two nonces", asking(md5 + sha256)},
          {"two nonces, the other way", asking(sha256 + md5)},
          {"an unknown hash last", asking(md5 + challenge("3", ", algorithm=SHA-3"))},
          {"Basic last", asking(md5 + basic)},
          {"in one header", asking(replace_all(md5, "Digest", "Basic realm=\"a\", Digest"))},
          {"hangs up after a challenge", asking(md5 + "Connection: close\r\n")},
          {"a nonce for each request", renewing_nonce("")}};
}

TEST(RtspLogin, AnswersEveryKindOfDigest) {
  expect_all_flawless(KnownClip(small_footage()), logins(), with_password("sesame"), 3);
}

TEST(RtspLogin, SendsAWrongPasswordOnce) {
  const KnownClip known(small_footage());
  for (const auto& [name, script] : logins()) {
    const WatchedCamera watched(known, script, with_password("stale"));
    EXPECT_THAT(watched.watcher.wait_for_down(), HasSubstr("the password is wrong")) << name;
    EXPECT_THAT(watched.camera.requests(), testing::Contains(HasSubstr("Authorization")).Times(1))
        << name;
  }
}

TEST(RtspSession, IsKeptAlive) {
  Quirks quirks{{"plain", {}},
                {"only OPTIONS", replacing(", GET_PARAMETER", "")},
                {"refuses GET_PARAMETER", refusing("GET_PARAMETER rtsp", 551)},
                {"stale nonces", renewing_nonce(", stale=TRUE")},
                {"UDP", refusing("/TCP", 461)}};
  for (auto& [name, script] : quirks) script.session_seconds = 3;
  expect_all_flawless(KnownClip(small_footage()), quirks, with_password("sesame"), 7 * 25);
}

TEST(RtspTransport, FallsBackToUdpUnlessItIsWritten) {
  const KnownClip known(small_footage());
  expect_all_flawless(known,
                      {{"461", refusing("/TCP", 461)},
                       {"403", refusing("/TCP", 403)},
                       {"500", refusing("/TCP", 500)},
                       {"agrees to UDP", replacing("/TCP;unicast;interleaved=0-1", ";unicast")}});

  const CameraScript silent{.edit_bytes = [](int, std::string& bytes) { bytes.clear(); }};
  const CameraScript refuses_play{
      .edit_reply = [tcp = false](StringRef request, std::string& reply) mutable {
        tcp = tcp || has(request, "/TCP");
        if (tcp && request.starts_with("PLAY")) set_status(reply, 455);
      }};
  for (const CameraScript& script : {refusing("/TCP", 0), silent, refuses_play}) {
    const WatchedCamera watched(known, script, {.stall_timeout = 1s});
    watched.watcher.wait_for_more_frames(3);
    EXPECT_THAT(watched.camera.requests(), testing::Contains(HasSubstr("client_port")));
  }

  const WatchedCamera written(known, refusing("/TCP", 461), {.transport = ingest::Transport::tcp});
  EXPECT_THAT(written.watcher.wait_for_down(), HasSubstr("461 Unsupported Transport to TCP;"));
  EXPECT_THAT(written.camera.requests(), testing::Each(testing::Not(HasSubstr("client_port"))));
}

TEST(RtspSession, AsksForEveryTrackIfTheCameraInsists) {
  const ScriptedCamera camera(
      Clip::make(small_footage()),
      {.edit_reply = [all = false](StringRef request, std::string& reply) mutable {
        if (request.starts_with("DESCRIBE")) reply += "m=audio 0 RTP/AVP 8\r\na=control:audio\r\n";
        all = all || has(request, "/audio ");
        if (!all && request.starts_with("PLAY")) set_status(reply, 455);
      }});
  EXPECT_EQ(ingest::probe(patient_settings(camera.url()), {}).size, small_footage().size);
}

TEST(RtspSession, SendsReportsToACameraThatSendsThem) {
  const ScriptedCamera camera(
      Clip::make(small_footage()), {.edit_packets = [](int, std::vector<OutgoingRtp>& packets) {
        packets.push_back(
            {.channel = 1, .payload_type = 72, .marker = true, .payload = std::string(16, 'x')});
      }});
  const Watcher watcher(patient_settings(camera.url()));
  watcher.wait_for_more_frames(1);
  EXPECT_TRUE(wait_until([&] { return camera.requests().back().starts_with("$\1"); }));
}

TEST(RtspLogin, DoesNotFollowARedirectToAnotherHostInTheClear) {
  const KnownClip known(small_footage());
  const ScriptedCamera other(known.clip,
                             refusing("OPTIONS", 401, "WWW-Authenticate: Basic realm=a\r\n"));
  const std::string location = replace_all(other.url(), "127.0.0.1", "localhost");
  const WatchedCamera watched(known, refusing("OPTIONS", 302, "Location: " + location + "\r\n"),
                              with_password("sesame"));
  EXPECT_THAT(watched.watcher.wait_for_down(), HasSubstr("password in the clear"));
  EXPECT_THAT(other.requests(), testing::Each(testing::Not(HasSubstr("Authorization"))));
}

TEST(RtspTransport, UdpKeepsToOneSender) {
  const KnownClip known(small_footage());
  const WatchedCamera watched(known, {},
                              {.transport = ingest::Transport::udp, .stall_timeout = patience});
  watched.expect_flawless(1);
  // Another camera is made to send to the same port.
  const std::string port = text_after(watched.camera.requests().at(2), "client_port=", "-");
  const KnownClip other(Footage{.size = {64, 48}, .frames = 10});
  const WatchedCamera stray(other, replacing("interleaved=0-1", "interleaved=0-1;port=" + port));
  ASSERT_TRUE(wait_until([&] { return stray.camera.requests().size() >= 4; }));
  watched.expect_flawless(watched.watcher.seen().frames.size() + 25);
}

TEST(RtspSession, NamesWhyACameraCannotPlay) {
  const KnownClip known(small_footage());
  const std::initializer_list<std::pair<CameraScript, const char*>> cases{
      {refusing("SETUP", 461), "461 Unsupported Transport to TCP, UDP and multicast"},
      {refusing("PLAY", 453), "too many clients"},
      {refusing("DESCRIBE", 301, "Location: /again\r\n"), "too many redirects"},
      {refusing("OPTIONS", 401, "WWW-Authenticate: NTLM\r\n"), "other than Basic or Digest"},
      {replacing("RTSP/1.0", "HTTP/1.1"), "speaks HTTP"},
      {replacing("H264", "VP8"), "no H.264, H.265 or MJPEG"},
      {replacing("H264", "H265"), "announces the codec H.265 but sends H.264"},
      {replacing("Public:", std::string(70'000, 'x')), "64 kB of headers"},
      {replacing("Public:", "Content-Length: 2000000\r\nX:"), "longer than 1 MB"}};
  for (const auto& [script, cause] : cases) {
    const WatchedCamera watched(known, script, with_password("sesame"));
    EXPECT_THAT(watched.watcher.wait_for_down(), HasSubstr(cause));
    EXPECT_THAT(watched.watcher.seen().ups, testing::IsEmpty());
  }
}

TEST(RtspTiming, SlowCamerasPlayAtTheDefaultSettings) {
  const KnownClip known(small_footage());
  Footage long_gop = small_footage();
  long_gop.frames = long_gop.keyframe_interval = 150;
  const KnownClip rare_keyframes(long_gop);
  const WatchedCamera slow_start(known, {.schedule = [](int frame) { return 5s + frame * 40ms; }},
                                 {});
  const WatchedCamera stills(known, {.schedule = [](int frame) { return frame * 4s; }}, {});
  const WatchedCamera bursts(
      known, {.schedule = [](int frame) { return frame / 100 * 4s + frame % 100 * 2ms; }}, {});
  const WatchedCamera late(rare_keyframes, {.first_frame = 5}, {});
  const WatchedCamera stalling(
      known, {.schedule = [](int frame) { return frame < 50 ? frame * 40ms : 1h; }}, {});
  slow_start.expect_flawless();
  stills.expect_flawless(3);
  bursts.expect_flawless(1);
  late.expect_flawless();
  EXPECT_THAT(stalling.watcher.wait_for_down(), HasSubstr("the video has stalled for 3 s"));
}

}  // namespace
}  // namespace cutwater::test
