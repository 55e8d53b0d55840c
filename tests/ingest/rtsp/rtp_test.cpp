// Cameras whose RTP packets are odd, or lost.

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "ingest/probe.hpp"
#include "tests/ingest/rtsp/quirks.hpp"
#include "tests/support/rtp_payloads.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using Packets = std::vector<OutgoingRtp>;
using Units = std::vector<std::string>;

const ingest::SourceSettings over_udp{.transport = ingest::Transport::udp,
                                      .stall_timeout = patience / 2};

CameraScript for_each_packet(const std::function<void(OutgoingRtp&)>& edit) {
  return {.edit_packets = [=](int, Packets& packets) { std::ranges::for_each(packets, edit); }};
}

Footage sliced_footage(Codec codec) {
  if (codec == Codec::h264) return small_footage(codec, {"-slices", "4"});
  return small_footage(
      codec, {"-x265-params", "keyint=10:bframes=0:slices=2:ctu=16:pools=1:wpp=1:log-level=error"});
}

Quirks marker_quirks() {
  return {{"no marker", for_each_packet([](auto& packet) { packet.marker = false; })},
          {"marker on every unit",
           for_each_packet([](auto& packet) { packet.marker = packet.ends_unit; })},
          {"marker on every packet", for_each_packet([](auto& packet) { packet.marker = true; })}};
}

/// After the first packet of each frame, one of an unknown type. It moves the video's numbers on by
/// `step`, and its own is `offset` from the next.
CameraScript with_strays(int step, int offset) {
  return {.edit_packets = [=](int frame, Packets& packets) {
    for (std::size_t i = 0; i < packets.size(); ++i) packets[i].number += step * (frame + (i > 0));
    const auto number = static_cast<std::uint16_t>(packets[0].number + 1 + offset);
    packets.insert(packets.begin() + 1,
                   {.payload_type = 50, .marker = true, .number = number, .payload = "stray"});
  }};
}

CameraScript without_parameter_sets(Codec codec, int first_frame = 0) {
  return {.edit_units =
              [=](int, Units& units) {
                std::erase_if(units, [=](auto& unit) { return is_parameter_set(codec, unit); });
              },
          .first_frame = first_frame};
}

Quirks unit_quirks(Codec codec) {
  const bool h264 = codec == Codec::h264;
  Quirks quirks = marker_quirks();
  quirks["parameter sets only in the description"] = without_parameter_sets(codec, 5);
  quirks["glued units"].edit_units = [](int, Units& units) {
    for (; units.size() > 1; units.pop_back()) units.end()[-2] += "\0\0\0\1"s + units.back();
  };
  quirks["start codes in payloads"] = for_each_packet([=](OutgoingRtp& packet) {
    if (is_parameter_set(codec, packet.payload)) packet.payload.insert(0, "\0\0\0\1"s);
  });
  quirks["aggregated parameter sets"].edit_units = [=](int, Units& units) {
    std::string aggregate = h264 ? "\x78" : "\x60\x01";
    for (; is_parameter_set(codec, units[0]); units.erase(units.begin())) {
      aggregate.append({0, static_cast<char>(units[0].size())}).append(units[0]);
    }
    units.insert(units.begin(), aggregate + "\0\0"s);
  };
  quirks["early parameter sets"] = for_each_packet([=](OutgoingRtp& packet) {
    packet.timestamp -= is_parameter_set(codec, packet.payload) ? 3600 : 0;
    packet.marker = packet.marker || is_parameter_set(codec, packet.payload);
  });
  quirks["a time for each slice"].edit_packets = [](int, Packets& packets) {
    for (std::size_t i = 0; i < packets.size(); ++i) packets[i].timestamp += i;
  };
  quirks["filler"].edit_units = [=](int, Units& units) {
    units.push_back(h264 ? "\x0c\xff\x80" : "\x4c\x01\xff\x80");
  };
  return quirks;
}

TEST(RtpVideo, H264PlaysHoweverItIsPacked) {
  expect_all_flawless(KnownClip(sliced_footage(Codec::h264)), unit_quirks(Codec::h264));
}

TEST(RtpVideo, H265PlaysHoweverItIsPacked) {
  expect_all_flawless(KnownClip(sliced_footage(Codec::h265)), unit_quirks(Codec::h265));
}

TEST(RtpVideo, SlicesMayVaryInNumber) {
  const Command options{"-x264-params", "keyint=10:slice-max-size=1500"};
  expect_all_flawless(KnownClip(small_footage(Codec::h264, options)), marker_quirks());
}

TEST(RtpVideo, AFrameDoesNotWaitForTheNextWhateverItsMarkers) {
  Quirks quirks = marker_quirks();
  for (auto& [name, script] : quirks) {
    script.schedule = [](int frame) { return frame < 8 ? frame * 100ms : 1h; };
  }
  expect_all_flawless(KnownClip(sliced_footage(Codec::h264)), quirks,
                      {.stall_timeout = patience / 2}, 8);
}

TEST(RtpHeaders, OddOnesAreNoLoss) {
  const KnownClip known(small_footage());
  Quirks quirks{
      {"stray shares a number", with_strays(0, 0)},
      {"stray takes a number", with_strays(1, 0)},
      {"stray has its own numbers", with_strays(0, 20'000)},
      {"new SSRC and numbers",
       {.edit_packets =
            [](int frame, Packets& packets) {
              for (OutgoingRtp& packet : packets) packet.number += 5000 * (packet.ssrc = frame / 7);
            }}},
      {"padding, CSRC and extension", for_each_packet([](OutgoingRtp& packet) {
         packet.flags = 0xb1;
         packet.payload = "csrcXX\0\1more"s + packet.payload + "\xff\xff\3";
       })},
      {"RTCP among them", {.edit_packets = [](int, Packets& packets) {
         packets.push_back({.payload_type = 72, .marker = true, .payload = std::string(16, 'x')});
       }}}};
  Quirks tcp = quirks;
  tcp["wrong channel"] = for_each_packet([](auto& packet) { packet.channel = 2; });
  tcp["numbers stand still"] = for_each_packet([](auto& packet) { packet.number = 0; });
  expect_all_flawless(known, tcp);

  quirks["backwards"].edit_packets = [](int frame, Packets& packets) {
    if (frame > 0) std::ranges::reverse(packets);
  };
  quirks["twice"].edit_packets = [](int, Packets& packets) {
    for (const OutgoingRtp& packet : Packets(packets)) packets.push_back(packet);
  };
  expect_all_flawless(known, quirks, over_udp);
}

TEST(RtpHeaders, NumbersThatAlwaysSkipAreSoonNoLoss) {
  const KnownClip known(small_footage());
  const CameraScript between_frames{.edit_packets = [](int frame, Packets& packets) {
    for (OutgoingRtp& packet : packets) packet.number += frame * 3;
  }};
  for (const auto& script :
       {between_frames, for_each_packet([](auto& packet) { packet.number *= 2; })}) {
    const WatchedCamera watched(known, script);
    Seen seen = watched.watcher.wait_for_more_frames(25);
    EXPECT_LE(seen.dropped[DropReason::damaged], 3);
    EXPECT_FALSE(seen.frames.back().timing.damaged);
  }
}

TEST(RtpHeaders, NumbersThatSkipInsideEveryFrameAreIgnoredOverTcp) {
  const KnownClip known(small_footage());
  const WatchedCamera watched(known, {.edit_packets = [](int frame, Packets& packets) {
                                for (OutgoingRtp& packet : packets)
                                  packet.number += frame + (&packet == &packets.back());
                              }});
  for (const Frame& frame : watched.watcher.wait_for_more_frames(15).frames)
    EXPECT_TRUE(known.has(frame));
}

TEST(RtpJpeg, PlaysWithoutAnRtpmapOrAMarker) {
  Quirks quirks{{"static type", replacing("a=rtpmap:26 JPEG/90000\r\n", "")},
                {"no marker", marker_quirks()["no marker"]},
                {"stray", with_strays(1, 0)}};
  quirks["tables only once"].edit_packets = [](int frame, Packets& packets) {
    for (OutgoingRtp& packet : packets) packet.payload[5] = '\x80';
    if (frame > 0) packets[0].payload.replace(8, 4 + 128, 4, '\0');
  };
  quirks["size in the description"] =
      for_each_packet([](auto& packet) { packet.payload.replace(6, 2, 2, '\0'); });
  quirks["size in the description"].edit_reply =
      replacing("a=rtpmap", "a=x-dimensions:160,128\r\na=rtpmap").edit_reply;
  expect_all_flawless(KnownClip(small_footage(Codec::mjpeg)), quirks);
}

TEST(RtpJpeg, WorksOutTheTablesFromTheQuality) {
  const TempFolder folder;
  for (const int quality : {30, 85}) {
    output_of({"gst-launch-1.0", "videotestsrc", "num-buffers=5", "!",
               "video/x-raw,format=I420,width=160,height=128,framerate=25/1", "!", "jpegenc",
               fmt::format("quality={}", quality), "!", "avimux", "!", "filesink",
               "location=" + (folder / "a.avi").string()});
    const CameraScript script{.edit_packets = [=](int, Packets& packets) {
      for (OutgoingRtp& packet : packets) packet.payload[5] = static_cast<char>(quality);
      packets[0].payload.erase(8, 4 + 128);
    }};
    WatchedCamera(KnownClip(folder / "a.avi"), script).expect_flawless(5);
  }
}

/// A camera that describes a track so, and has ffmpeg send it over UDP.
CameraScript sent_by_ffmpeg(const std::filesystem::path& file, const std::string& track,
                            const std::string& scheme, const Command& options) {
  return {
      .edit_reply =
          [=, port = ""s, sender = std::shared_ptr<Subprocess>()](const std::string& request,
                                                                  std::string& reply) mutable {
            if (request.starts_with("DESCRIBE"))
              reply.replace(reply.find("m=video"), reply.npos, track);
            if (request.starts_with("SETUP")) port = text_after(request, "client_port=", "-");
            if (!request.starts_with("PLAY")) return;
            Command command{"ffmpeg", "-re", "-stream_loop", "-1", "-i", file, "-c", "copy"};
            command.insert(command.end(), options.begin(), options.end());
            command.push_back(fmt::format("{}://127.0.0.1:{}?localaddr=127.0.0.1", scheme, port));
            sender = std::make_shared<Subprocess>(command);
          },
      .schedule = [](int) { return 1h; }};
}

TEST(RtpVideo, PlaysInsideMpegTsOrEncrypted) {
  const TempFolder folder;
  const auto file = write_footage(folder / "a.mp4", small_footage());
  const KnownClip known(file);
  const std::string key(40, 'k');
  Quirks quirks{
      {"MPEG-TS", sent_by_ffmpeg(file, "m=video 0 RTP/AVP 33\r\n", "rtp", {"-f", "rtp_mpegts"})}};
  for (const char* suite : {"AES_CM_128_HMAC_SHA1_80", "AES_CM_128_HMAC_SHA1_32"}) {
    quirks[suite] = sent_by_ffmpeg(
        file,
        fmt::format("{}a=crypto:1 {} inline:{}|2^31\r\n", describe_video(*known.clip), suite, key),
        "srtp", {"-f", "rtp", "-seq", "65500", "-srtp_out_suite", suite, "-srtp_out_params", key});
  }
  expect_all_flawless(known, quirks, over_udp);
}

/// Only its first frame is a keyframe. After that, a band of intra blocks sweeps over the picture.
Footage intra_refresh_footage(Codec codec) {
  const std::string parameters = "keyint=10:intra-refresh=1:bframes=0:scenecut=0:ref=1";
  Footage footage =
      codec == Codec::h264
          ? small_footage(codec, {"-x264-params", parameters})
          : small_footage(
                codec, {"-x265-params", parameters + ":ctu=16:repeat-headers=1:log-level=error"});
  footage.frames = 250;
  return footage;
}

/// Waits for ten frames in a row that are not marked as damaged, and returns how many are marked.
/// The clip's only keyframe must not have come again. With `exact`, every other frame must be so.
long expect_recovery(const WatchedCamera& watched, bool exact = true) {
  const Seen seen = watched.watcher.wait_for([](const Seen& now) {
    return now.frames.size() > 20 && std::none_of(now.frames.end() - 10, now.frames.end(),
                                                  [](auto& frame) { return frame.timing.damaged; });
  });
  EXPECT_THAT(seen.downs, IsEmpty());
  EXPECT_LT(seen.frames.back().timing.time, 9s);
  for (const Frame& frame : seen.frames) {
    EXPECT_TRUE(!exact || frame.timing.damaged || watched.known.has(frame))
        << to_seconds(frame.timing.time);
  }
  return std::ranges::count_if(seen.frames, &Timing::damaged, &Frame::timing);
}

TEST(RtpLoss, IntraRefreshMendsIt) {
  const KnownClip known(intra_refresh_footage(Codec::h264));
  for (const int lost : {3, 12}) {
    const WatchedCamera watched(known, {.edit_packets = [=](int frame, Packets& packets) {
                                  if (frame == lost) packets.clear();
                                }});
    EXPECT_GE(expect_recovery(watched), 9);
  }
  expect_recovery(WatchedCamera(known, without_parameter_sets(Codec::h264, 5)));
}

TEST(RtpLoss, H265JoinsAnIntraRefreshStream) {
  const KnownClip known(intra_refresh_footage(Codec::h265));
  // One cycle of x265's refresh does not make the picture exact.
  EXPECT_EQ(expect_recovery(WatchedCamera(known, {.first_frame = 5}), false), 10);
}

TEST(RtpLoss, PlainIntraFramesServeAsKeyframes) {
  Footage footage =
      small_footage(Codec::h264, {"-x264-params", "keyint=10:open-gop=1:bframes=0:scenecut=0"});
  footage.frames = 250;
  const CameraScript script{.edit_units =
                                [](int, Units& units) {
                                  std::erase_if(units,
                                                [](auto& unit) { return unit[0] == 6; });  // SEI.
                                },
                            .first_frame = 5};
  WatchedCamera(KnownClip(footage), script).expect_flawless();
}

TEST(RtpLoss, ACameraWithNoUsableFrameIsNotUp) {
  const KnownClip known(sliced_footage(Codec::h264));
  const WatchedCamera watched(known, {.edit_units = [](int, Units& units) { units.pop_back(); }},
                              {.stall_timeout = 2s});
  EXPECT_THAT(watched.watcher.wait_for_down(), HasSubstr("every frame is damaged"));
  EXPECT_THAT(watched.watcher.seen().ups, IsEmpty());
  EXPECT_THAT([&] { ingest::probe({.address = ingest::Address::parse(watched.camera.url())}, {}); },
              testing::ThrowsMessage<Error>(HasSubstr("every frame is damaged")));
}

}  // namespace
}  // namespace cutwater::test
