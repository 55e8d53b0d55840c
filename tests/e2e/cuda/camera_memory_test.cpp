#include <vector>

#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include "core/base/owned.hpp"
#include "tests/e2e/camera_site.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

constexpr std::size_t mib = 1 << 20;
/// The daemon's reserve, and room for one large picture.
constexpr std::size_t nearly_full = (256 + 64) * mib;
constexpr const char* in_software =
    R"(cutwater_camera_info{camera="large",codec="h264",decoder="software")";

/// Holds all of the GPU's memory but `left` bytes, as another program might.
class MemoryFiller {
 public:
  explicit MemoryFiller(std::size_t left) {
    for (std::size_t block = 4096 * mib; block >= 2 * mib; block /= 2) {
      for (void* data = nullptr;
           free_bytes() >= left + block && cudaMalloc(&data, block) == cudaSuccess;) {
        blocks_.emplace_back(data);
      }
    }
  }

 private:
  static std::size_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return free;
  }

  std::vector<Owned<void, cudaFree>> blocks_;
};

/// A camera `large` comes up when the GPU is full, beside two that run already.
class GpuMemory : public testing::Test {
 protected:
  void SetUp() override {
    if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess) GTEST_SKIP() << "no GPU";
  }

  void TearDown() override {
    if (!site) return;
    for (const char* name : {"on_nvdec", "in_software"}) {
      EXPECT_TRUE(site->plays(name));
      EXPECT_EQ(site->listed(name).last_error, "") << name;
    }
    EXPECT_EQ(site->listed("on_nvdec").decoder, "nvdec");
  }

  void start(const std::string& settings, std::size_t left, const Command& options = {}) {
    large.emplace(Clip::make({.size = {4096, 2160},
                              .frame_rate = 10,
                              .frames = 2,
                              .source = "color=gray",
                              .options = options}));
    small.emplace(Clip::make({.size = {640, 360}, .frames = 10}));
    large->stop();
    const std::string stages = "stages: [median, graphcut]";
    site.emplace(Site::Cameras{{"large", from(*large, settings)},
                               {"on_nvdec", from(*small, stages)},
                               {"in_software", from(*small, stages + ", decoder: software")}},
                 "cuda:0");
    ASSERT_TRUE(site->plays("on_nvdec", 10) && site->plays("in_software"));
    filler.emplace(left);
    large->start();
  }

  void expect_refusal_until_there_is_room() {
    ASSERT_TRUE(site->logs("large", "4096x2160 picture and its stages do not fit"));
    // Long enough for a second trial.
    ASSERT_TRUE(wait_until([&] { return site->dropped("large", "error") >= 22; }));
    EXPECT_THAT(site->listed("large").last_error, HasSubstr("GPU's free memory"));
    EXPECT_EQ(site->daemon.metric(R"(cutwater_frames_processed_total{camera="large"})"), 0);
    filler.reset();
    EXPECT_TRUE(site->plays("large"));
  }

  std::optional<TestCamera> large, small;
  std::optional<Site> site;
  std::optional<MemoryFiller> filler;
};

TEST_F(GpuMemory, SoftwareTakesOverWhereNvdecWouldEatTheReserve) {
  ASSERT_NO_FATAL_FAILURE(start("", nearly_full));
  ASSERT_TRUE(site->plays("large"));
  EXPECT_EQ(site->daemon.metric(in_software), 1);
  EXPECT_TRUE(site->logs("large", "too little GPU memory is free for NVDEC"));
  filler.reset();
  large->hang_up();
  EXPECT_TRUE(wait_until([&] { return site->listed("large").decoder == "nvdec"; }));
}

TEST_F(GpuMemory, SoftwareTakesOverWhatNvdecRefuses) {
  ASSERT_NO_FATAL_FAILURE(start("", SIZE_MAX / 2, {"-pix_fmt", "yuv422p"}));
  ASSERT_TRUE(site->plays("large"));
  EXPECT_EQ(site->daemon.metric(in_software), 1);
  EXPECT_TRUE(site->logs("large", "the video is yuv422p"));
}

TEST_F(GpuMemory, ACameraWhoseStagesDoNotFitFailsAloneAndRecovers) {
  ASSERT_NO_FATAL_FAILURE(start("stages: [median, graphcut]", nearly_full));
  expect_refusal_until_there_is_room();
}

TEST_F(GpuMemory, ACameraThatFindsNoMemoryAtAllFailsAloneAndRecovers) {
  ASSERT_NO_FATAL_FAILURE(start("", 16 * mib));
  ASSERT_TRUE(site->logs("large", "decoding in software"));
  EXPECT_THAT(site->daemon.process.errors(), HasSubstr("NVDEC ran out of GPU memory"));
  expect_refusal_until_there_is_room();
}

}  // namespace
}  // namespace cutwater::test
