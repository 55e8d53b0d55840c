// How work is shared among GPUs and instances.

#include <cstdlib>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "daemon/config/shard.hpp"
#include "daemon/system/load_balancer.hpp"
#include "tests/support/refusal.hpp"

namespace cutwater::daemon {
namespace {

using Kind = DeviceChoice::Kind;
using testing::HasSubstr;

gpu::Inventory three_gpus() { return {.devices = {{.index = 0}, {.index = 1}, {.index = 2}}}; }

TEST(LoadBalancer, FillsTheLeastLoadedGpuFromItsRankOn) {
  LoadBalancer balancer(4, three_gpus);
  const std::array reservations{balancer.reserve({Kind::cuda, 2}), balancer.reserve({})};
  EXPECT_EQ(reservations[0]->device(), 2);
  EXPECT_EQ(reservations[1]->device(), 1);
  EXPECT_EQ(balancer.place({Kind::cuda}), 0);
  EXPECT_EQ(balancer.place({Kind::cpu}), std::nullopt);
  EXPECT_THROW(balancer.place({Kind::cuda, 3}), Error);
}

TEST(LoadBalancer, SpreadsByPixelRateAndMovesACameraAtMostOnce) {
  LoadBalancer balancer(0, three_gpus);
  // Counting alone would put every 4K camera on the first GPU.
  std::vector<std::shared_ptr<LoadBalancer::Reservation>> reservations(30);
  for (auto& reservation : reservations) reservation = balancer.reserve({});
  std::array<double, 3> loads{};
  for (std::size_t i = 0; i < reservations.size(); ++i) {
    const double rate = i % 3 == 0 ? 4 : 1;
    reservations[i]->set_pixel_rate(rate);
    loads.at(reservations[i]->device().value()) += rate;
  }
  EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), 4);

  const Device settled = reservations[0]->device();
  reservations[0]->set_pixel_rate(1000);
  EXPECT_EQ(reservations[0]->device(), settled);
  EXPECT_EQ(balancer.reserve({Kind::cuda, settled})->device(), settled);
}

TEST(LoadBalancer, LeavesRoomForACameraThatNamesItsGpuAndHasYetToOpen) {
  LoadBalancer balancer(0, three_gpus);
  const auto free = balancer.reserve({});
  const auto named = balancer.reserve({Kind::cuda, 0});
  ASSERT_EQ(free->device(), 0);
  free->set_pixel_rate(1);
  named->set_pixel_rate(1);
  EXPECT_EQ(free->device(), 1);
  EXPECT_EQ(named->device(), 0);
}

TEST(LoadBalancer, WithoutAGpuAutoWarnsOnceAndCudaFails) {
  LoadBalancer balancer(0, [] { return gpu::Inventory{.why_none = "the driver is too old"}; });
  testing::internal::CaptureStderr();
  EXPECT_EQ(balancer.place({}), std::nullopt);
  EXPECT_EQ(balancer.place({}), std::nullopt);
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_THAT(log, HasSubstr("the driver is too old"));
  EXPECT_EQ(std::ranges::count(log, '\n'), 1);
  EXPECT_THAT([&] { balancer.place({Kind::cuda}); },
              testing::ThrowsMessage<Error>(HasSubstr("the driver is too old")));
}

Shard shard(const char* text) { return Shard::read(Setting::argument(text, "--shard")); }

TEST(Shard, RefusesAnIndexOutsideItsCount) {
  EXPECT_EQ(shard("2/3").index, 2);
  for (const char* text : {"3/3", "-1/3", "0/0", "1", "1/2/3", "auto/", "auto/0"}) {
    EXPECT_THAT(test::refusal([&] { shard(text); }), HasSubstr("I from 0 to N-1")) << text;
  }
}

TEST(Shard, AutoReadsTheSchedulersEnvironment) {
  const std::pair<const char*, const char*> variables[] = {{"OMPI_COMM_WORLD_RANK", "5"},
                                                           {"OMPI_COMM_WORLD_SIZE", "8"},
                                                           {"OMPI_COMM_WORLD_LOCAL_RANK", "1"}};
  for (const auto& [name, value] : variables) setenv(name, value, 1);
  const Shard read = shard("auto");
  EXPECT_THAT(test::refusal([] { shard("auto/4"); }), HasSubstr("not below"));
  for (const auto& [name, value] : variables) unsetenv(name);
  EXPECT_EQ(std::tuple(read.index, read.count, read.rank_on_host), std::tuple(5, 8, 1));
}

TEST(Shard, SharesCamerasEvenlyAndANewShardOnlyTakes) {
  const auto owner = [](const std::string& camera, int count) {
    int index = 0;
    while (!Shard{index, count}.owns(camera)) ++index;
    return index;
  };
  std::array<int, 5> shares{};
  for (int i = 0; i < 1000; ++i) {
    const std::string camera = "camera-" + std::to_string(i);
    ++shares.at(owner(camera, 5));
    EXPECT_THAT(owner(camera, 5), testing::AnyOf(4, owner(camera, 4)));
  }
  for (const int share : shares) EXPECT_NEAR(share, 200, 45);
}

}  // namespace
}  // namespace cutwater::daemon
