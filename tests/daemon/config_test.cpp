#include "daemon/config/config.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/refusal.hpp"

namespace cutwater::daemon {
namespace {

using Kind = DeviceChoice::Kind;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string one_camera = "cameras: {a: {source: a.mp4}}\n";

Config config(const std::string& yaml, const Overrides& overrides = {}) {
  return read_config(Setting::parse(yaml, "c.yaml"), overrides);
}

std::string refusal(const std::string& yaml, const Overrides& overrides = {}) {
  return test::refusal([&] { config(yaml, overrides); });
}

Setting flag(const char* text) { return Setting::argument(text, "--flag"); }

TEST(Config, OpensNoPathThatTwoOutputsShareUnlessTheyHideTheSame) {
  const auto with = [](const std::string& outputs) {
    return "auth: {user: u, password: p, public: [a]}\ncameras: {a: {source: a.mp4, stages: "
           "[graphcut, cutout], outputs: " +
           outputs + "}}";
  };
  EXPECT_THAT(refusal(with("[hls, rtsp: {view: source, unredacted: true}]")),
              HasSubstr("share the path a"));
  for (const char* outputs : {"[rtsp, hls: {stages: [redact]}]", "[rtsp, hls: {view: mask}]",
                              "[rtsp: {audio: true}, hls]"})
    EXPECT_THAT(refusal(with(outputs)), HasSubstr("share the path a")) << outputs;
  EXPECT_THAT(refusal("auth: {user: u, password: p, public: [a]}\ncameras: {a: {source: a.mp4, "
                      "stages: [scale: {width: 64}], outputs: [hls, rtsp: {view: source}]}}"),
              HasSubstr("share the path a"));
  EXPECT_TRUE(config(with("[rtsp, hls: {stages: [scale: {width: 64}]}]")).streams.is_public("a"));
}

TEST(Config, NeedsOnlyACameraWithASource) {
  const Config read = config(one_camera);
  EXPECT_EQ(read.http.listen.to_string(), "127.0.0.1:9780");
  EXPECT_EQ(read.rtsp, std::nullopt);
  EXPECT_THAT(read.cameras.at(0).outputs, IsEmpty());
  EXPECT_THAT(read.cameras.at(0).zones, IsEmpty());
  EXPECT_THAT(refusal("cameras: {}"), HasSubstr("1 to 1024 cameras"));
  EXPECT_THAT(refusal("cameras: {a: {loop: true}}"), HasSubstr("\"source\" is required"));
  EXPECT_THAT(refusal("cameras: {../a: {source: a.mp4}}"), HasSubstr("must be a name"));
}

TEST(Config, ACamerasOwnSettingReplacesTheDefault) {
  const Config read = config(R"(
x-edges: &edges [sobel]
defaults: {source: a.mp4, stages: [median, graphcut], outputs: [rtsp]}
cameras:
  a: {}
  b: {stages: *edges, outputs: []})");
  EXPECT_EQ(read.cameras[0].stages.size(), 2U);
  EXPECT_EQ(read.cameras[0].zones.at(0).name, "all");
  EXPECT_EQ(read.cameras[1].stages.size(), 1U);
  EXPECT_THAT(read.cameras[1].outputs, IsEmpty());
  EXPECT_EQ(read.rtsp->to_string(), "127.0.0.1:8554");
  EXPECT_THAT(refusal(one_camera + "defaults: {sorce: a}"), StartsWith("c.yaml:2: defaults: "));
}

TEST(Config, ZonesAndTheMaskViewNeedAGraphcut) {
  EXPECT_THAT(refusal("cameras: {a: {source: a.mp4, zones: {z: {}}}}"), HasSubstr("graphcut"));
  EXPECT_THAT(refusal("cameras: {a: {source: a.mp4, outputs: [rtsp: {view: mask}]}}"),
              HasSubstr("graphcut"));
}

TEST(Config, TheDeviceFlagWinsOverACamerasWhichWinsOverTheFiles) {
  const std::string yaml =
      "device: cuda\ndefaults: {source: a.mp4}\ncameras: {a: {device: auto}, b: {device: "
      "'cuda:1'}}";
  EXPECT_EQ(config(yaml).cameras[0].device, (DeviceChoice{Kind::cuda}));
  EXPECT_EQ(config(yaml).cameras[1].device, (DeviceChoice{Kind::cuda, 1}));
  EXPECT_EQ(config(yaml, {.device = flag("cpu")}).cameras[1].device, (DeviceChoice{Kind::cpu}));
  EXPECT_THAT(refusal(one_camera + "device: cuda:-1"), HasSubstr("cuda:N"));
}

TEST(Config, AnAddressThatOthersCanReachNeedsAWordOnAuth) {
  for (const char* section : {"http", "rtsp"}) {
    const auto with = [&](const char* address) {
      return fmt::format("{}{}: {{listen: '{}'}}\n", one_camera, section, address);
    };
    for (const char* open : {"0.0.0.0:1", "[::]:1", "192.0.2.1:1"}) {
      EXPECT_THAT(refusal(with(open)), StartsWith("c.yaml:2: listen: other machines can reach"));
      EXPECT_EQ(config(with(open) + "auth: none").login, std::nullopt);
      EXPECT_EQ(config(with(open) + "auth: {user: u, password: p}").login, (Login{"u", "p"}));
    }
    for (const char* local : {"localhost:1", "127.0.0.2:0", "[::1]:1"}) {
      EXPECT_NO_THROW(config(with(local))) << local;
    }
    for (const char* bad :
         {"9780", ":9780", "127.0.0.1", "::1:80", "127.box:1", "127.0.0.1:65536"}) {
      EXPECT_THAT(refusal(with(bad)), HasSubstr("an IP address and a port")) << bad;
    }
  }
  EXPECT_THAT(refusal(one_camera, {.rtsp_listen = flag("0.0.0.0:1")}), StartsWith("--flag: other"));
  EXPECT_THAT(refusal(one_camera + "auth: false"), HasSubstr("must be none, or a map"));
  EXPECT_THAT(refusal(one_camera + "auth: {user: u}"), HasSubstr("\"password_file\" is required"));
}

}  // namespace
}  // namespace cutwater::daemon
