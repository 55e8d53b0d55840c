#include "daemon/run/fleet.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/error.hpp"
#include "core/picture/buffer_pool.hpp"
#include "cpu/processor.hpp"
#include "tests/support/clip.hpp"

namespace cutwater::daemon {
namespace {

using testing::ElementsAre;

/// Real cameras on CPU processors, which stand in for GPUs.
class TwoGpus : public testing::Test {
 protected:
  TwoGpus() {
    test::write_footage(folder / "big.mp4", {.size = {320, 240}, .frame_rate = 10, .frames = 10});
    test::write_footage(folder / "small.mp4", {.size = {64, 48}, .frame_rate = 10, .frames = 10});
  }

  /// Runs these cameras, and waits until each is up on the device where it stays.
  void run(const std::string& cameras) {
    const auto file = folder.write(
        "config.yaml", fmt::format("defaults: {{loop: true}}\ncameras: {{{}}}", cameras));
    const Config config = read_config(Setting::load(file));
    const Fleet::Plan plan = fleet.plan(config.cameras);
    fleet.stop_unused(plan);
    fleet.apply(plan, nullptr);
    ASSERT_TRUE(test::wait_until([&] {
      fleet.move_misplaced(nullptr);
      return std::ranges::all_of(fleet.cameras(),
                                 [](const auto& camera) { return camera->frame_rate() > 0; });
    }));
  }

  std::vector<Device> devices() const {
    std::vector<Device> all;
    for (const auto& camera : fleet.cameras()) all.push_back(camera->device());
    return all;
  }

  test::TempFolder folder;
  LoadBalancer balancer{0, [] { return gpu::Inventory{.devices = {{.index = 0}, {.index = 1}}}; }};
  bool second_is_broken = false;
  Processors processors{[this](Device device) {
    if (device == 1 && second_is_broken) throw Error("out of memory");
    return cpu::make_processor();
  }};
  output::EventHub events{{}};
  SceneServices scenes;
  Fleet fleet{balancer, processors, events, scenes};
};

const std::string big = "{source: big.mp4}";
const std::string small = "{source: small.mp4}";

TEST_F(TwoGpus, TheBigCamerasEndUpApartThoughCountingPutsThemTogether) {
  run(fmt::format("a: {0}, b: {1}, c: {0}, d: {1}", big, small));
  EXPECT_NE(&fleet.find("a")->processor(), &fleet.find("c")->processor());
}

TEST_F(TwoGpus, NewCamerasGoWhereThereAreFewestPixelsAndRunningOnesStay) {
  run("a: " + big);
  const auto first = fleet.find("a");
  const std::string smalls = fmt::format("b: {0}, c: {0}, d: {0}", small);
  run(fmt::format("a: {}, {}", big, smalls));
  EXPECT_THAT(devices(), ElementsAre(0, 1, 1, 1));
  EXPECT_EQ(fleet.find("a"), first);

  run(smalls);
  EXPECT_THAT(devices(), ElementsAre(1, 1, 1));
  run(fmt::format("{}, e: {}", smalls, small));
  EXPECT_THAT(devices(), ElementsAre(1, 1, 1, 0));
}

TEST_F(TwoGpus, ACameraRestartsOnlyIfItIsNotOnTheDeviceThatItNames) {
  run("a: " + small);
  const auto first = fleet.find("a");
  run("a: {source: small.mp4, device: 'cuda:0'}");
  EXPECT_EQ(fleet.find("a"), first);

  run("a: {source: small.mp4, device: 'cuda:1'}, b: {source: big.mp4, device: 'cuda:1'}");
  EXPECT_THAT(devices(), ElementsAre(1, 1));
  EXPECT_TRUE(first->tap().closed());
}

TEST_F(TwoGpus, ADeviceThatCannotBeHadChangesNothing) {
  run("a: " + small);
  second_is_broken = true;
  EXPECT_THROW(run("b: {source: small.mp4, device: 'cuda:1'}"), Error);
  EXPECT_THROW(run("b: {source: small.mp4, device: 'cuda:2'}"), Error);
  ASSERT_THAT(devices(), ElementsAre(0));
  EXPECT_FALSE(fleet.find("a")->tap().closed());
}

TEST(FleetOnAGpu, ARemovedCameraGivesItsMemoryBack) {
  LoadBalancer balancer;
  const Device device = balancer.place({});
  if (!device) GTEST_SKIP() << "there is no GPU";
  const test::TempFolder folder;
  test::write_footage(folder / "a.mp4", {.size = {1280, 720}, .frames = 10});
  const Config config = read_config(
      Setting::load(folder.write("config.yaml",
                                 "cameras: {a: {source: a.mp4, loop: true, "
                                 "stages: [graphcut, redact: {find_people: false}]}}")));
  Processors processors;
  output::EventHub events({});
  SceneServices scenes;
  Fleet fleet(balancer, processors, events, scenes);
  const Fleet::Plan plan = fleet.plan(config.cameras);
  const auto held = [&] { return static_cast<double>(gpu::memory_use(*device).device_buffers); };
  const double before = held();

  fleet.apply(plan, nullptr);
  const auto camera = fleet.find("a");
  ASSERT_TRUE(test::wait_until([&] { return camera->frame_rate() > 0; }));
  const double taken = held() - before;
  EXPECT_GT(taken, 1280 * 720);

  fleet.stop_unused({});
  EXPECT_TRUE(test::wait_until([&] {
    free_idle_buffers({});
    return held() - before < taken / 10;
  }));
}

}  // namespace
}  // namespace cutwater::daemon
