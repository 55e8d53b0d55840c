#include <algorithm>
#include <thread>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <httplib.h>

#include "tests/ingest/watcher.hpp"
#include "tests/support/certificate.hpp"
#include "tests/support/clip.hpp"
#include "tests/support/port.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using ingest::SourceSettings;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr Size size{320, 240};

void expect_all_from(const std::filesystem::path& file, const Seen& seen) {
  const auto reference = reference_frames(file, size);
  for (const Frame& frame : seen.frames) {
    ASSERT_GT(std::ranges::count(reference, bytes_of(frame.picture)), 0);
  }
}

/// Runs a server whose routes are set, until it is destroyed.
class Serving {
 public:
  explicit Serving(httplib::Server& server)
      : server_(server),
        port_(server.bind_to_any_port("127.0.0.1")),
        thread_([&server] { server.listen_after_bind(); }) {
    EXPECT_TRUE(wait_until([&] { return server.is_running(); }));
  }
  ~Serving() { server_.stop(); }

  std::string url(std::string_view scheme, std::string_view path) const {
    return fmt::format("{}://127.0.0.1:{}/{}", scheme, port_, path);
  }

 private:
  httplib::Server& server_;
  int port_;
  std::jthread thread_;
};

TEST(LiveFile, PlaysEveryFrameAtItsOwnRateAndEnds) {
  const TempFolder folder;
  const auto file = write_footage(folder / "a.mp4", {.frames = 10, .b_frames = 2});
  const Clock::time_point start = Clock::now();
  const Watcher watcher(patient_settings(file));
  const Seen seen = watcher.wait_for([](const Seen& now) { return now.ended; });
  EXPECT_GE(Clock::now() - start, 360ms);
  ASSERT_EQ(seen.frames.size(), 10);
  EXPECT_EQ(seen.frames.back().timing.time, 360ms);
  expect_all_from(file, seen);
}

TEST(LiveFile, LoopsAVideoOrAStillWithoutAnOutage) {
  const TempFolder folder;
  for (const auto& file : {write_footage(folder / "a.mp4", {.frames = 5, .b_frames = 2}),
                           write_footage(folder / "a.jpg", {.codec = Codec::mjpeg, .frames = 1})}) {
    SourceSettings settings = patient_settings(file);
    settings.loop = true;
    const Seen seen = Watcher(settings).wait_for_more_frames(12);
    EXPECT_THAT(seen.downs, IsEmpty());
    EXPECT_FALSE(seen.ended);
    expect_all_from(file, seen);
  }
}

TEST(LiveFile, WaitsForAMissingFile) {
  const TempFolder folder;
  const Watcher watcher(patient_settings(folder / "later.mp4"));
  EXPECT_EQ(watcher.wait_for_down(), "no such file");
  rename(write_footage(folder / "a.mp4"), folder / "later.mp4");
  watcher.wait_for_more_frames(1);
}

TEST(LiveDevice, NamesAMissingDevice) {
  EXPECT_THAT(Watcher(patient_settings("/dev/video999")).wait_for_down(),
              HasSubstr("No such file"));
}

TEST(LiveHttp, ReadsMjpegBehindAPasswordAtTheRateItComes) {
  const TempFolder folder;
  const auto file = write_footage(folder / "a.jpg", {.codec = Codec::mjpeg, .frames = 1});
  const std::string image = read_file(file);
  const std::string part =
      fmt::format("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                  image.size(), image);
  const std::string password = "p@ss#w/rd %41:+";
  httplib::Server server;
  server.Get("/video", [&](const httplib::Request& request, httplib::Response& response) {
    if (request.get_header_value("Authorization") !=
        httplib::make_basic_authentication_header("admin", password).second) {
      response.status = 401;
      response.set_header("WWW-Authenticate", "Basic realm=\"camera\"");
      return;
    }
    response.set_content_provider("multipart/x-mixed-replace;boundary=frame",
                                  [&](std::size_t, httplib::DataSink& sink) {
                                    std::this_thread::sleep_for(100ms);
                                    return sink.write(part.data(), part.size());
                                  });
  });
  const Serving serving(server);
  SourceSettings settings = patient_settings(serving.url("http", "video"));
  settings.address.user = "admin";
  settings.address.password = "hunter2";
  EXPECT_THAT(Watcher(settings).wait_for_down(), HasSubstr("access denied"));
  settings.address.password = password;
  const Seen seen = Watcher(settings).wait_for_more_frames(12);
  expect_all_from(file, seen);
  const Timing& last = seen.frames.back().timing;
  EXPECT_NEAR(to_seconds(last.time), to_seconds(last.arrived - seen.frames[0].timing.arrived), 0.3);
}

TEST(LiveHttp, ReadsHlsOverTlsOnlyFromATrustedServer) {
  const TempFolder folder;
  const auto playlist =
      write_footage(folder / "a.m3u8", {.frames = 30, .options = {"-hls_time", "0.4"}});
  const auto certificate = make_certificate(folder / "server.pem");
  httplib::SSLServer server(certificate.c_str(), certificate.c_str());
  server.set_mount_point("/", folder.path());
  const Serving serving(server);
  SourceSettings settings = patient_settings(serving.url("https", "a.m3u8"));
  EXPECT_THAT(Watcher(settings).wait_for_down(), HasSubstr("certificate"));
  settings.ca_file = certificate;
  const Watcher watcher(settings);
  EXPECT_EQ(watcher.wait_for_down(), "the source ended its stream");
  const Seen seen = watcher.seen();
  EXPECT_GE(seen.received, 28);
  expect_all_from(playlist, seen);
}

TEST(LiveHttp, KeepsSecretsOutOfItsMessages) {
  const TempFolder folder;
  folder.write("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ngone.ts\n#EXT-X-ENDLIST\n");
  httplib::Server server;
  server.set_mount_point("/", folder.path());
  const Serving serving(server);
  SourceSettings settings = patient_settings(serving.url("http", "a.m3u8"));
  settings.address.user = "admin";
  settings.address.password = "hunter2";
  EXPECT_THAT(Watcher(settings).wait_for_down(),
              testing::AllOf(HasSubstr("gone.ts"), Not(HasSubstr("hunter2"))));
}

TEST(LiveNetwork, ReadsSrtAndRtmp) {
  const TempFolder folder;
  const auto file = write_footage(folder / "a.mp4");
  for (const bool srt : {true, false}) {
    const std::string url = srt ? fmt::format("srt://127.0.0.1:{}", free_port())
                                : fmt::format("rtmp://127.0.0.1:{}/live/a", free_port());
    Command serve{"ffmpeg", "-v", "error", "-re", "-stream_loop", "-1", "-i", file, "-c", "copy"};
    const Command how = srt ? Command{"-f", "mpegts", url + "?mode=listener&passphrase=open-sesame"}
                            : Command{"-f", "flv", "-listen", "1", url};
    serve.insert(serve.end(), how.begin(), how.end());
    const Subprocess server(serve);
    SourceSettings settings = patient_settings(url);
    if (srt) settings.address.password = "open-sesame";
    expect_all_from(file, Watcher(settings).wait_for_more_frames(12));
  }
}

TEST(LiveNetwork, GivesUpOnASilentServerAndStopsWithoutIt) {
  for (const char* scheme : {"rtsp", "http", "rtmp"}) {
    const SilentListener server;
    SourceSettings settings =
        patient_settings(fmt::format("{}://127.0.0.1:{}/a/b", scheme, server.port()));
    settings.stall_timeout = 10min;
    std::optional<Watcher> watcher(std::in_place, settings);
    ASSERT_TRUE(wait_until([&] { return server.was_called(); }));
    const Clock::time_point asked = Clock::now();
    watcher.reset();
    EXPECT_LT(Clock::now() - asked, 15s) << scheme;  // GStreamer's own timeout is 20 s.

    settings.stall_timeout = 200ms;
    EXPECT_EQ(Watcher(settings).wait_for_down(), "no video has come for 0.2 s (stall_timeout)");
  }
}

}  // namespace
}  // namespace cutwater::test
