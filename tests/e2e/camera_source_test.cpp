#include <csignal>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/e2e/camera_servers.hpp"
#include "tests/e2e/camera_site.hpp"
#include "tests/e2e/private_network.hpp"
#include "tests/support/certificate.hpp"
#include "tests/support/player.hpp"
#include "tests/support/scripted_camera.hpp"

namespace cutwater::test {
namespace {

/// Writes `a.m3u8` and its segments, which play for longer than any test.
void write_playlist(const TempFolder& folder) {
  Footage footage = plain_footage();
  footage.frames = 3000;
  footage.size = {32, 32};
  footage.options = {"-hls_time", "2", "-hls_list_size", "0"};
  write_footage(folder / "a.m3u8", footage);
}

TEST(CameraSource, EveryKindPlays) {
  const WebCamera web;
  write_playlist(web.folder);
  const auto file = write_footage(web.folder / "a.mp4", {.size = {160, 120}, .frames = 20});
  const auto srt = StreamServer::srt(file, "open-sesame");
  auto rtmp = StreamServer::rtmp(file);
  Site site({{"mjpeg", from(local_url("http", web.port(), "/video"), recorded_in("mjpeg"))},
             {"hls", from(local_url("http", web.port(), "/a.m3u8"))},
             {"srt", from(local_url("srt", srt.port), "password: open-sesame")},
             {"rtmp", from(local_url("rtmp", rtmp.port, "/live/a"))},
             {"file", from(file, "loop: true")}});
  ASSERT_TRUE(site.all_play(25));
  EXPECT_EQ(site.daemon.metric("cutwater_camera_reconnects_total"), 0);
  EXPECT_EQ(site.listed("mjpeg").codec, "mjpeg");
  EXPECT_EQ(site.listed("hls").size, (Size{32, 32}));
  for (const char* name : {"srt", "rtmp", "file"})
    EXPECT_EQ(site.listed(name).size, (Size{160, 120}));

  rtmp.process.signal(SIGKILL);
  EXPECT_TRUE(site.is_down("rtmp", "the source closed the connection"));

  // FFmpeg would make up 25 fps for MJPEG, which has no clock.
  site.finish();
  const auto recording = files_in(site.daemon.folder / "mjpeg").at(0);
  EXPECT_GT(std::stod(stream_of(recording, "duration")),
            0.07 * (std::ssize(levels_in(recording)) - 3));
}

TEST(CameraSource, TlsIsTrustedOnlyWithTheRightCertificate) {
  const WebCamera web;
  write_playlist(web.folder);
  const auto certificate = make_certificate(web.folder / "camera.pem");
  const auto misnamed = make_certificate(web.folder / "other.pem", "127.0.0.2");
  const auto clip = Clip::make(plain_footage());
  const TestCamera camera(clip, {.certificate = certificate});
  const TestCamera impostor(clip, {.certificate = misnamed});
  const auto rtmp = StreamServer::rtmp(write_footage(web.folder / "a.mp4", plain_footage()));
  const TlsFront https(web.port(), certificate);
  const TlsFront rtmps(rtmp.port, certificate);
  const TlsFront other_https(web.port(), misnamed);

  const std::map<std::string, std::string> urls{
      {"rtsps", camera.url()},
      {"mjpeg", local_url("https", https.port, "/video")},
      {"hls", local_url("https", https.port, "/a.m3u8")},
      {"rtmps", local_url("rtmps", rtmps.port, "/live/a")}};
  const auto trusting = [](const std::filesystem::path& file) {
    return fmt::format("ca_file: '{}'", file.string());
  };
  Site::Cameras cameras{
      {"impostor", from(impostor, trusting(misnamed))},
      {"https_impostor", from(local_url("https", other_https.port, "/video"), trusting(misnamed))}};
  for (const auto& [name, url] : urls) {
    cameras[name] = from(url, trusting(certificate));
    cameras[name + "_untrusted"] = from(url, trusting(misnamed));
  }
  cameras["rtsps_untrusted"] = from(camera);
  // The RTMP server takes one call only.
  cameras["rtmps_untrusted"] = from(local_url("rtmps", https.port, "/live/a"));
  const Site site(cameras);
  for (const auto& [name, url] : urls) {
    EXPECT_TRUE(site.plays(name)) << name;
    EXPECT_TRUE(site.is_down(name + "_untrusted", "certificate")) << name;
  }
  EXPECT_TRUE(site.logs("rtsps_untrusted", "set ca_file"));
  EXPECT_TRUE(site.is_down("impostor", "for another host name"));
  EXPECT_TRUE(site.is_down("https_impostor", "certificate"));
}

TEST(CameraSource, PlaysACameraThatOffersOnlyMulticast) {
  in_private_network([] {
    const CameraScript script{.edit_reply = [](const std::string& request, std::string& reply) {
      if (request.find("unicast") != std::string::npos) reply = "RTSP/1.0 461 No\r\n\r\n";
      if (request.find("multicast") == std::string::npos) return;
      reply = replaced(reply, "multicast", "multicast;destination=239.255.0.1;port=5000-5001");
    }};
    const ScriptedCamera camera(Clip::make(plain_footage()), script);
    EXPECT_THAT(cutwater({"probe", camera.url()}).output, testing::HasSubstr("160x120"));
  });
}

TEST(CameraSource, AMissingOrEndedSourceIsNamed) {
  const WebCamera web;
  const auto file = write_footage(web.folder / "a.ts", plain_footage());
  write_footage(web.folder / "a.jpg", {.codec = Codec::mjpeg, .frames = 1});
  const Site site({{"device", from("/dev/video999")},
                   {"snapshot", from(local_url("http", web.port(), "/a.jpg"))},
                   {"later", from(web.folder / "later.ts")},
                   {"finite", from(local_url("http", web.port(), "/a.ts"))},
                   {"astray", from(local_url("http", web.port(), "/b.ts"))}});
  EXPECT_TRUE(site.is_down("device", "No such file"));
  EXPECT_TRUE(site.is_down("astray", "404"));
  EXPECT_TRUE(site.is_down("snapshot", "the URL gives one image"));
  EXPECT_TRUE(site.logs("finite", "the source ended its stream"));
  ASSERT_TRUE(site.is_down("later", "no such file"));

  std::filesystem::create_hard_link(file, web.folder / "later.ts");
  EXPECT_TRUE(wait_until([&] { return site.listed("later").state == "ended"; }));
  EXPECT_EQ(site.daemon.metric(R"(cutwater_frames_received_total{camera="later"})"), 10);
}

}  // namespace
}  // namespace cutwater::test
