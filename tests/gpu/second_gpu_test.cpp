#include <cstring>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/error.hpp"
#include "core/settings/setting.hpp"
#include "gpu/processor.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "tests/gpu/two_gpus.hpp"

namespace cutwater::test {
namespace {

class SecondGpu : public testing::Test {
 protected:
  void SetUp() override {
    const gpu::Inventory inventory = gpu::find_devices();
    if (inventory.devices.empty()) GTEST_SKIP() << inventory.why_none;
    gpu::use_device(0);
  }
};

/// Keeps the first sample of each mask.
struct MaskCorners final : ResultSink {
  Wanted wanted() const override {
    Wanted masks;
    masks(View::mask, Memory::host) = true;
    return masks;
  }
  void on_result(const Result& result) override {
    corners.push_back(result.pictures(View::mask, Memory::host)->y.at(0, 0));
  }
  void on_dropped(DropReason /*reason*/) override {}
  void on_error(std::string_view message) override { ADD_FAILURE() << message; }
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  std::vector<int> corners;
};

TEST_F(SecondGpu, RunsStagesAndMakesNothingOnTheFirst) {
  const int before = objects_made_on(0);
  const auto processor = gpu::make_processor(1);
  gpu::use_device(0);
  MaskCorners sink;
  const auto stages = Setting::parse("[median, graphcut: {model: threshold, level: 128}]", "test");
  const auto channel = processor->open(read_stages(stages.items()), WhenFull::wait, sink);

  BufferPool pool;
  for (const int level : {250, 5, 250}) {
    const Picture picture = Picture{}.blank_like(pool, {64, 48});
    for (const Plane& plane : {Plane(picture.y), Plane(picture.cb), Plane(picture.cr)}) {
      std::memset(plane.data, level, grid_bytes<std::uint8_t>(plane.size()));
    }
    channel->submit({.picture = picture});
  }
  channel->flush();
  EXPECT_THAT(sink.corners, testing::ElementsAre(255, 0, 255));
  EXPECT_EQ(objects_made_on(0), before);
  EXPECT_GT(objects_made_on(1), 0);
}

TEST_F(SecondGpu, RefusesAnEventOfTheFirst) {
  gpu::CudaEvent event(0);
  const gpu::Stream stream(1);
  EXPECT_THAT([&] { event.record(stream); },
              testing::ThrowsMessage<Error>("an event of cuda:0 cannot be recorded on cuda:1"));
}

TEST_F(SecondGpu, StaysSelectedWhenABufferOfTheFirstIsFreed) {
  Buffer buffer = gpu::device_allocator(0)(16);
  gpu::use_device(1);
  buffer.reset();
  int device = -1;
  ASSERT_EQ(cudaGetDevice(&device), cudaSuccess);
  EXPECT_EQ(device, 1);
}

}  // namespace
}  // namespace cutwater::test
