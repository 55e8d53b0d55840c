#include "output/encode/h264/gpu_encoder.hpp"

#include <future>
#include <thread>

#include <gmock/gmock.h>

#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "tests/output/h264/scenes.hpp"

namespace cutwater::test {
namespace {

using h264::AccessUnit;

class H264OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess) GTEST_SKIP() << "no GPU";
    gpu::use_device(0);
  }

  /// Every other picture is given in device memory.
  static AccessUnits encode_on_gpu(const TestVideo& stream) {
    BufferPool pool(gpu::device_allocator(0));
    const gpu::Stream uploads(0);
    AccessUnits units;
    const auto keep = [&](AccessUnit unit, const std::exception_ptr& error) {
      EXPECT_FALSE(error);
      units.push_back(std::move(unit));
    };
    const auto encoder = h264::make_gpu_encoder(stream.settings, 0);
    for (bool upload = false; h264::Input input : stream.inputs) {
      upload = !upload;
      if (upload) {
        input.picture = gpu::copy_picture(input.picture, pool, Memory::device, uploads.get());
        uploads.synchronize();
      }
      while (!encoder->submit(input, keep)) encoder->flush();
    }
    encoder->flush();
    return units;
  }

  static void expect_same_bytes(const TestVideo& stream) {
    const auto sent = [](const AccessUnits& units) {
      std::vector<std::string> bytes;
      std::ranges::transform(units, std::back_inserter(bytes), annex_b);
      return bytes;
    };
    EXPECT_TRUE(same(sent(encode_on_gpu(stream)), sent(encode_on_cpu(stream).units)));
  }

  const Picture small = draw(Pattern::panning, {64, 48}, 1, 0);
};

// This one is short enough for compute-sanitizer's racecheck.
TEST_F(H264OnGpu, GivesTheCpusBytesForEveryKindOfMacroblock) {
  for (const int qp : {0, 24, 40}) {
    TestVideo stream{{.qp = qp}};
    expect_same_bytes(
        stream.add(Pattern::patchwork, {70, 180}, 2).add(Pattern::panning, {70, 180}, 2));
  }
  expect_same_bytes(TestVideo{{.qp = 22}}.add(Pattern::pixelated, {1400, 34}, 2));
}

TEST_F(H264OnGpu, GivesTheCpusBytesForStreamsThatShareBatches) {
  std::vector<std::jthread> cameras;
  cameras.reserve(40);
  for (unsigned camera = 0; camera < 40; ++camera) {
    cameras.emplace_back([camera] {
      for (unsigned seed = camera; seed < 200; seed += 40) {
        SCOPED_TRACE(seed);
        expect_same_bytes(random_stream(seed));
      }
    });
  }
}

TEST_F(H264OnGpu, GivesTheCpusBytesForPicturesThatArePostponedOrCodedAgain) {
  TestVideo stream{{.bitrate = 3'000'000}};
  stream.add(Pattern::flat, {1280, 720}, 2).add(Pattern::panning, {1280, 720}, 2);
  expect_same_bytes(stream.add(Pattern::patchwork, {1280, 720}, 2, 2));
}

TEST_F(H264OnGpu, GivesTheCpusBytesForLargePictures) {
  TestVideo stream{{.qp = 26}};
  stream.add(Pattern::patchwork, {3840, 2160}, 2)
      .add(Pattern::pixelated, {3840, 2160}, 2)
      .add(Pattern::patchwork, {max_picture_side, 18}, 2);
  expect_same_bytes(stream.add(Pattern::patchwork, {18, max_picture_side}, 2));
}

TEST_F(H264OnGpu, NvdecDecodesToTheReconstruction) {
  constexpr Size smallest_for_nvdec{48, 16};
  AccessUnits units;
  std::vector<std::string> expected;
  for (unsigned seed = 0; seed < 30; ++seed) {
    TestVideo stream = random_stream(seed, smallest_for_nvdec);
    if (seed == 0) stream.add(Pattern::patchwork, {1920, 1080}, 3);
    std::ranges::move(encode_on_gpu(stream), std::back_inserter(units));
    std::ranges::move(encode_on_cpu(stream).reconstructions, std::back_inserter(expected));
  }
  EXPECT_TRUE(same(decode_with_nvdec(units), expected));
}

TEST_F(H264OnGpu, RefusesMoreThanItsCapacityWhileOthersGoOn) {
  std::promise<void> release;
  const auto held = [gate = release.get_future().share()](auto&&...) { gate.wait(); };
  const auto stuck = h264::make_gpu_encoder({}, 0);
  std::promise<void> started;
  EXPECT_TRUE(stuck->submit({small}, [&](auto&&...) {
    started.set_value();
    held();
  }));
  started.get_future().wait();
  for (int i = 1; i < h264::GpuEncoder::capacity; ++i) EXPECT_TRUE(stuck->submit({small}, held));
  EXPECT_FALSE(stuck->submit({small}, held));

  expect_same_bytes(TestVideo{}.add(Pattern::panning, {64, 48}, 3));
  release.set_value();
  stuck->flush();
  EXPECT_TRUE(stuck->submit({small}, held));
}

TEST_F(H264OnGpu, ReportsABadPictureAndGoesOnWithAKeyframe) {
  const auto encoder = h264::make_gpu_encoder({}, 0);
  std::vector<std::string> outcomes;
  for (const Picture& picture : {small, small, draw(Pattern::flat, {1, 1}, 1, 0), small}) {
    EXPECT_TRUE(encoder->submit({picture}, [&](const AccessUnit& unit, const auto& error) {
      outcomes.emplace_back(error ? "error" : (unit.keyframe ? "I" : "P"));
    }));
  }
  encoder->flush();
  EXPECT_THAT(outcomes, testing::ElementsAre("I", "P", "error", "I"));
}

TEST_F(H264OnGpu, KeepsNoCallbackOnceItIsDestroyed) {
  const auto service_holder = h264::make_gpu_encoder({}, 0);
  for (int round = 0; round < 50; ++round) {
    const auto token = std::make_shared<int>();
    auto encoder = h264::make_gpu_encoder({}, 0);
    for (int i = 0; i < 5; ++i) EXPECT_TRUE(encoder->submit({small}, [token](auto&&...) {}));
    std::this_thread::sleep_for(std::chrono::microseconds(40 * round));
    encoder.reset();
    EXPECT_EQ(token.use_count(), 1);
  }
}

}  // namespace
}  // namespace cutwater::test
