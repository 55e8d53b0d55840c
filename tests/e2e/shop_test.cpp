// configs/shop.yaml against a camera with sound: every output with a real client, and every login.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/e2e/curl.hpp"
#include "tests/e2e/luma.hpp"
#include "tests/support/player.hpp"
#include "tests/support/raw_client.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

const std::string manager = "manager:change-me-manager";
const std::string nvr = "nvr:change-me-nvr";
constexpr int stripe_step = 150;

/// Grey ground, which someone in black and white stripes crosses for ever.
std::shared_ptr<const Clip> walker() {
  return Clip::make({.size = {160, 120},
                     .frames = 50,
                     .source = "color=s=160x120:r=25,format=yuv420p,geq=cb=128:cr=128:lum='"
                               "if(between(X-2.7*N,0,24)*between(Y,60,110),"
                               "16+219*mod(floor(X/2),2), 100)'"});
}

class Shop : public testing::Test {
 protected:
  std::string config() const {
    const std::string text = read_file(project_file("configs/shop.yaml"));
    const std::string local = replaced(
        replaced(text, "rtsp://camera.example/stream1", camera.url()), "/var/lib/cutwater/", "");
    // The detector would take long to look at a scene that has no real person in it.
    return replaced(replaced(local, "width: 640", "width: 80"), "graphcut, redact]",
                    "graphcut, {redact: {find_people: false}}]");
  }

  std::string http(const std::string& path) const {
    return fmt::format("http://127.0.0.1:{}{}", daemon.http_port, path);
  }

  std::string rtsp(const std::string& path, const std::string& login) const {
    return fmt::format("rtsp://{}127.0.0.1:{}/{}", login.empty() ? "" : login + '@',
                       daemon.rtsp_port, path);
  }

  static std::string codecs_of(const std::string& source) {
    return output_of(
        {"ffprobe", "-v", "error", "-show_entries", "stream=codec_name", "-of", "csv=p=0", source});
  }

  TestCamera camera{walker(), {.audio_first = true}};
  RunningDaemon daemon{config()};
};

TEST_F(Shop, EachAudienceGetsItsOwnPictureFromOneConnection) {
  for (const Luma& frame : decode(rtsp("shop", nvr), 10)) EXPECT_EQ(frame.edges(stripe_step), 0);
  EXPECT_EQ(codecs_of(rtsp("shop", nvr)), "h264\n");

  for (const Luma& frame : decode(http("/hls/shop-web/index.m3u8"), 10)) {
    EXPECT_EQ(frame.size, (Size{80, 60}));
    EXPECT_EQ(frame.edges(stripe_step), 0);
  }

  EXPECT_GT(decode(rtsp("shop-original", manager), 1).at(0).edges(stripe_step), 0.01);
  EXPECT_EQ(codecs_of(rtsp("shop-original", manager)), "h264\npcm_mulaw\n");

  ASSERT_EQ(daemon.stop(), 0);
  const auto evidence = files_in(daemon.folder / "evidence").back();
  EXPECT_GT(decode(evidence).at(0).edges(stripe_step), 0.01);
  EXPECT_EQ(codecs_of(evidence), "h264\naac\n");
  EXPECT_EQ(camera.connections(), 1);
}

TEST_F(Shop, ALoginOpensWhatItListsAndNothingElse) {
  // With this config, the recorder's path is served over HLS too, and so is a private one.
  const std::string more =
      "      - hls: {name: plain}\n      - hls: {name: private, path: shop/private}\n"
      "      - rtsp: {name: nested, path: shop-web/private}\n"
      "      - rtsp: {name: web, path: shop-web}\n      - rtsp\n";
  ASSERT_EQ(post_reload(daemon, replaced(config(), "      - rtsp\n", more), {"-u", manager}).status,
            200);

  // Each row says whether nobody, the recorder and the manager get in.
  const std::vector<std::pair<std::string, std::array<bool, 3>>> table{
      {"/hls/shop-web/0.m4s", {true, true, true}},
      {"/hls/shop/0.m4s", {false, true, true}},
      {"/hls/shop/private/0.m4s", {false, false, true}},
      {"/hls/shop-web/../shop/private/0.m4s", {false, false, true}},
      {"/", {false, false, true}},
      {"/metrics", {false, false, true}},
      {"/api/cameras", {false, false, true}},
      {"/api/cameras/shop/snapshot.jpg", {false, false, true}},
      {"/api/cameras/shop/stream.mjpeg?view=x", {false, false, true}},
      {"/api/cameras/shop/clip.mp4", {false, false, true}},
      {"/api/events?recent=x", {false, false, true}},
      {"/api/history", {false, false, true}},
      {"/api/reload", {false, false, true}},
      {"shop-web", {true, true, true}},
      {"shop", {false, true, true}},
      {"shop-web/private", {false, false, true}},
      {"shop-web//private", {false, false, true}},
      {"shop-original", {false, false, true}}};
  const std::array logins{std::string(), nvr, manager};
  std::vector<std::jthread> clients;  // Side by side, since a refused password takes a second.
  clients.reserve(table.size());
  for (const auto& row : table) {
    clients.emplace_back([&] {
      const std::string& path = row.first;
      for (std::size_t who = 0; who < logins.size(); ++who) {
        Command arguments{"--path-as-is", http(path)};
        if (who > 0) arguments.insert(arguments.end(), {"-u", logins[who]});
        const bool refused = path.starts_with('/')
                                 ? curl(arguments).status == 401
                                 : run({"ffprobe", "-v", "error", "-probesize", "32",
                                        "-analyzeduration", "1", rtsp(path, logins[who])})
                                           .errors.find("401") != std::string::npos;
        EXPECT_EQ(!refused, row.second[who]) << path << " for " << logins[who];
      }
    });
  }
}

TEST_F(Shop, AReloadDisconnectsOnlyThoseWhoLoseAccess) {
  Player recorder(rtsp("shop", nvr), {"-rtsp_transport", "tcp"});
  Player boss(rtsp("shop", manager), {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(recorder.plays() && boss.plays());
  ASSERT_EQ(
      post_reload(daemon, replaced(config(), "paths: [shop]", "paths: [shop-web]"), {"-u", manager})
          .status,
      200);
  EXPECT_TRUE(recorder.process.wait());
  EXPECT_TRUE(boss.plays(25));

  const Reply unknown =
      post_reload(daemon, replaced(config(), "[shop-web]", "[shop-wbe]"), {"-u", manager});
  EXPECT_THAT(unknown.body, HasSubstr("no rtsp or hls output has the path shop-wbe"));
  const Reply careless = post_reload(
      daemon, replaced(config(), "unredacted: true", "unredacted: false"), {"-u", manager});
  EXPECT_THAT(careless.body, HasSubstr("add `unredacted: true`"));

  // Removing an output under a viewer is where GStreamer would complain.
  ASSERT_EQ(post_reload(daemon, replaced(config(), "      - rtsp\n", "      - rtsp: {qp: 30}\n"),
                        {"-u", manager})
                .status,
            200);
  EXPECT_TRUE(boss.process.wait());
  EXPECT_THAT(daemon.process.errors(), testing::Not(testing::ContainsRegex("CRITICAL|assertion")));
}

TEST_F(Shop, RtspTakesBothDigestAndBasic) {
  const std::string log = run({"ffprobe", "-v", "trace", rtsp("shop", nvr)}).errors;
  EXPECT_THAT(log, HasSubstr("WWW-Authenticate: Basic"));
  EXPECT_THAT(log, HasSubstr("Authorization: Digest"));
  EXPECT_THAT(log, HasSubstr("Video: h264"));
  EXPECT_THAT(run({"ffprobe", rtsp("shop", "nvr:wrong")}).errors, HasSubstr("401"));

  RawClient basic(daemon.rtsp_port, fmt::format("DESCRIBE {} RTSP/1.0\r\nCSeq: 1\r\nAuthorization: "
                                                "Basic bnZyOmNoYW5nZS1tZS1udnI=\r\n\r\n",
                                                rtsp("shop", "")));
  EXPECT_TRUE(basic.hears("200 OK"));
}

}  // namespace
}  // namespace cutwater::test
