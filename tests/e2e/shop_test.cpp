// configs/shop.yaml against a camera with sound: every output with a real client, and every login.

#include <deque>
#include <set>
#include <sstream>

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

/// A login, the same in Base64, and what it opens beyond the public paths.
struct Audience {
  std::string name;
  std::string basic;
  std::set<std::string> opens;
};

TEST_F(Shop, ALoginOpensWhatItListsAndNothingElse) {
  // With this config, the recorder's path is served over HLS too, and private paths lie under
  // others.
  const std::string outputs =
      "      - hls: {name: plain}\n      - hls: {name: private, path: shop/private}\n"
      "      - rtsp: {name: nested, path: shop-web/private}\n"
      "      - rtsp: {name: web, path: shop-web}\n      - rtsp\n";
  const std::string logins =
      "  metrics: {user: scraper, password: numbers}\n  viewers:\n"
      "    guard: {password: keys, paths: [shop/private, shop-original]}\n";
  const std::string larger =
      replaced(replaced(config(), "      - rtsp\n", outputs), "  viewers:\n", logins);
  ASSERT_EQ(post_reload(daemon, larger, {"-u", manager}).status, 200);

  // HTTP's paths start with a slash, and RTSP's do not. The server lists its own routes.
  std::set<std::string> paths{"/hls/shop-web/0.m4s",
                              "/hls/shop/0.m4s",
                              "/hls/shop/index.m3u8",
                              "/hls/shop/private/0.m4s",
                              "/hls/shop-web/../shop/private/0.m4s",
                              "/main.js",
                              "shop-web",
                              "shop",
                              "shop-web/private",
                              "shop-web//private",
                              "shop-web~private",
                              "shop-original"};
  std::istringstream routes(curl({"-u", manager, http("/nothing")}).body);
  for (std::string route; std::getline(routes, route);) {
    if (route.find("NAME") != std::string::npos) route = replaced(route, "NAME", "shop");
    if (route.starts_with('/')) paths.insert(route);
  }
  ASSERT_THAT(paths, testing::IsSupersetOf({"/api/reload", "/api/cameras/shop/snapshot.jpg"}));

  const std::set<std::string> for_all{"/healthz", "/readyz", "/hls/shop-web/0.m4s", "shop-web"};
  const std::vector<Audience> audiences{
      {"nobody", "", {}},
      {"nvr:wrong", "bnZyOndyb25n", {}},
      {nvr, "bnZyOmNoYW5nZS1tZS1udnI=", {"shop", "/hls/shop/0.m4s", "/hls/shop/index.m3u8"}},
      {"guard:keys", "Z3VhcmQ6a2V5cw==", {"shop-original", "/hls/shop/private/0.m4s"}},
      {"scraper:numbers", "c2NyYXBlcjpudW1iZXJz", {"/metrics"}},
      {manager, "bWFuYWdlcjpjaGFuZ2UtbWUtbWFuYWdlcg==", paths}};
  std::deque<RawClient> clients;  // Side by side, since a refused password takes a second.
  for (const Audience& audience : audiences) {
    const std::string login =
        audience.basic.empty() ? "" : "Authorization: Basic " + audience.basic + "\r\n";
    for (const std::string& path : paths) {
      if (path.starts_with('/')) {
        clients.emplace_back(daemon.http_port, get_request(path, login));
      } else {
        clients.emplace_back(
            daemon.rtsp_port,
            fmt::format("DESCRIBE {} RTSP/1.0\r\nCSeq: 1\r\n{}\r\n", rtsp(path, ""), login));
      }
    }
  }
  for (const Audience& audience : audiences) {
    for (const std::string& path : paths) {
      const int status = clients.front().status();
      clients.pop_front();
      const bool opens = for_all.contains(path) || audience.opens.contains(path);
      EXPECT_EQ(status != 401, opens) << path << " gives " << status << " to " << audience.name;
      EXPECT_TRUE(status == 200 || !opens || path.starts_with('/')) << path << " gives " << status;
    }
  }
  for (const char* login : {"nvr:change-me-nvr", "scraper:numbers"})
    EXPECT_EQ(post_reload(daemon, larger, {"-u", login}).status, 401);
}

TEST_F(Shop, TheWebSiteCannotReadAPrivateOriginalWithTheManagersLogin) {
  const std::string original =
      "      - hls: {name: raw, path: raw, view: source, unredacted: true}\n";
  ASSERT_EQ(post_reload(daemon, config() + original, {"-u", manager}).status, 200);
  const auto status_of = [&](const std::string& path) {
    return curl({"-u", manager, "-H", "Origin: https://shop.example", http(path)}).status;
  };
  EXPECT_EQ(status_of("/hls/raw/index.m3u8"), 403);
  EXPECT_EQ(status_of("/hls/shop-web/0.m4s"), 404);
}

TEST_F(Shop, AWaitingHlsViewerGetsNothingOnceItsPathIsClosed) {
  camera.stall();
  RawClient viewer(daemon.http_port, get_request("/hls/shop-web/index.m3u8"));
  ASSERT_EQ(
      post_reload(daemon, replaced(config(), "  public: [shop-web]\n", ""), {"-u", manager}).status,
      200);
  camera.resume();
  EXPECT_EQ(viewer.status(), 403);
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

TEST(ARedactionInAnOutput, HidesFromItsFirstFrameAndThroughReloads) {
  const TestCamera camera(walker());
  const auto with_outputs = [&](const std::string& more) {
    return fmt::format(
        "cameras: {{shop: {{source: '{}', stall_timeout: 1m, stages: [graphcut], "
        "outputs: [record: {{dir: bare}}, {}]}}}}",
        camera.url(), more);
  };
  const std::string redact = "redact: {find_people: false}";
  const auto hidden = [](const std::string& stages) {
    return fmt::format("rtsp: {{stages: [{0}]}}, record: {{name: b, dir: hidden, stages: [{0}]}}",
                       stages);
  };
  RunningDaemon plain(with_outputs("rtsp"));
  const auto await_trust = [&] {
    return plain.processes("shop", 10) &&
           wait_until([&] { return plain.metric("cutwater_mask_trusted") == 1; }) &&
           plain.processes("shop", 10);
  };
  ASSERT_TRUE(await_trust());
  for (const std::string& stages : {redact, redact + ", scale: {width: 160}"}) {
    ASSERT_EQ(post_reload(plain, with_outputs(hidden(stages))).status, 200);
    ASSERT_TRUE(await_trust());
    for (const Luma& frame : decode(plain.rtsp_url("shop"), 5))
      EXPECT_EQ(frame.edges(stripe_step), 0);
  }
  ASSERT_EQ(plain.stop(), 0);
  ASSERT_THAT(files_in(plain.folder / "hidden"), testing::SizeIs(2));
  for (const auto& file : files_in(plain.folder / "hidden")) {
    for (const Luma& frame : decode(file)) EXPECT_EQ(frame.edges(stripe_step), 0);
  }
  for (const Luma& frame : decode(files_in(plain.folder / "bare").at(0)))
    EXPECT_GT(frame.edges(stripe_step), 0.01);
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
