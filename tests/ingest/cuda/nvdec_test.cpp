#include <algorithm>
#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "gpu/runtime/nv12.hpp"
#include "ingest/file_reader.hpp"
#include "ingest/probe.hpp"
#include "tests/ingest/ffmpeg_tool.hpp"
#include "tests/ingest/watcher.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using ingest::DecoderChoice;
using std::filesystem::path;
using testing::HasSubstr;

class NvdecTest : public testing::Test {
 protected:
  void SetUp() override {
    if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess) GTEST_SKIP() << "no GPU";
    gpu::use_device(0);
  }

  static ingest::DecodeTarget on_gpu() { return {gpu::pinned_allocator(0), 0}; }

  static std::string downloaded(const Picture& picture) {
    BufferPool pool;
    const gpu::Stream stream(0);
    const Picture copy = gpu::copy_picture(picture, pool, Memory::host, stream.get());
    stream.synchronize();
    return bytes_of(copy);
  }

  static int largest_difference(const std::string& a, const std::string& b) {
    int largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      largest = std::max(largest, std::abs(std::uint8_t(a[i]) - std::uint8_t(b.at(i))));
    }
    return largest;
  }

  /// Decodes a file both ways, expects the same but for `tolerance`, and describes NVDEC's attempt.
  static ingest::StreamInfo compare_with_software(const path& file, int tolerance = 0) {
    ingest::FileReader tried(file, on_gpu(), {DecoderChoice::nvdec});
    ingest::FileReader software(file, {}, {DecoderChoice::software});
    while (const auto expected = software.next()) {
      const Frame frame = tried.next().value();
      EXPECT_EQ(frame.timing.time, expected->timing.time);
      EXPECT_EQ(frame.picture.color, expected->picture.color);
      EXPECT_EQ(frame.picture.size(), expected->picture.size());
      EXPECT_LE(largest_difference(downloaded(frame.picture), bytes_of(expected->picture)),
                tolerance)
          << file << " at " << to_seconds(frame.timing.time) << " s";
    }
    EXPECT_FALSE(tried.next());
    return tried.stream();
  }

  const TempFolder folder;
};

TEST_F(NvdecTest, UnpacksNv12OfAnySizeFromAnyOffset) {
  BufferPool pool(gpu::pinned_allocator(0));
  const gpu::Stream stream(0);
  std::mt19937 random(1);
  for (const Size size : {Size{1, 1}, {17, 3}, {630, 474}, {1025, 35}, {1920, 1080}}) {
    for (const int offset : {0, 2}) {
      const Size chroma = chroma_size(size);
      const auto surface = pool.grid<std::uint8_t>({size.width + 3, size.height + chroma.height});
      std::generate_n(surface.data, surface.stride * surface.height, std::ref(random));
      const gpu::Nv12 from{
          {surface.data + offset, surface.stride, size.width, size.height},
          {surface.row(size.height) + offset, surface.stride, 2 * chroma.width, chroma.height}};
      const Picture to = Picture{}.blank_like(pool, size);
      gpu::unpack_nv12(from, to.planes(), stream.get());
      stream.synchronize();
      for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
          ASSERT_EQ(to.y.at(x, y), from.y.at(x, y));
          ASSERT_EQ(to.cb.at(x / 2, y / 2), from.chroma.at(x / 2 * 2, y / 2));
          ASSERT_EQ(to.cr.at(x / 2, y / 2), from.chroma.at(x / 2 * 2 + 1, y / 2));
        }
      }
    }
  }
}

TEST_F(NvdecTest, OpensForEveryCameraCodec) {
  for (const auto& decoder : ingest::try_decoders(0))
    EXPECT_EQ(decoder.problem, "") << decoder.codec;
}

TEST_F(NvdecTest, GivesTheBytesThatSoftwareDoes) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    for (const Size size : {Size{630, 474}, Size{1920, 1080}}) {
      const path file = write_footage(folder / "a.mp4",
                                      {.codec = codec, .size = size, .frames = 12, .b_frames = 2});
      const ingest::StreamInfo stream = compare_with_software(file);
      EXPECT_EQ(stream.decoder, "nvdec") << stream.why_software;
    }
  }
}

TEST_F(NvdecTest, DecodesMjpegWithinItsRounding) {
  for (const Size size : {Size{320, 240}, Size{630, 474}, Size{631, 474}}) {
    const path file =
        write_footage(folder / "a.avi", {.codec = Codec::mjpeg, .size = size, .frames = 3});
    const ingest::StreamInfo stream = compare_with_software(file, 2);
    EXPECT_EQ(stream.decoder, "nvdec") << stream.why_software;
  }
}

TEST_F(NvdecTest, CropsTurnsAndDeinterlacesAsSoftwareDoes) {
  for (const Command& options : {Command{"-vf", "interlace", "-flags", "+ildct"},
                                 Command{"-bsf:v", "h264_metadata=crop_left=6:crop_top=2"}}) {
    const path file = write_footage(folder / "a.ts", {.frames = 6, .options = options});
    EXPECT_EQ(compare_with_software(file).decoder, "nvdec") << options[1];
    const path turned = folder / "turned.mp4";
    write_turned(file, 90, turned);
    const ingest::StreamInfo stream = compare_with_software(turned);
    EXPECT_EQ(stream.decoder, "nvdec") << options[1];
    EXPECT_GT(stream.size.height, stream.size.width);
  }
}

TEST_F(NvdecTest, LeavesToSoftwareWhatItCannotDecodeAndSaysWhy) {
  const std::initializer_list<std::pair<Footage, std::string>> cases{
      {{.frames = 3, .options = {"-pix_fmt", "yuv422p"}}, "yuv422p"},
      {{.frames = 3, .options = {"-pix_fmt", "yuv420p10le"}}, "yuv420p10le"},
      {{.size = {32, 16}, .frames = 3}, "not within range"},
      {{.codec = Codec::mjpeg, .size = {631, 473}, .frames = 3}, "odd"},
      {{.codec = Codec::mjpeg, .frames = 3, .options = {"-c:v", "ffv1", "-pix_fmt", "yuv420p"}},
       "ffv1"}};
  for (const auto& [footage, reason] : cases) {
    const ingest::StreamInfo stream =
        compare_with_software(write_footage(folder / "a.mkv", footage));
    EXPECT_EQ(stream.decoder, "software");
    EXPECT_THAT(stream.why_software, HasSubstr(reason));
  }
}

TEST_F(NvdecTest, KeepsACamerasFramesOnTheGpuThroughChangesOfSizeAndFormat) {
  TestCamera camera;
  const Watcher watcher(patient_settings(camera.url()), on_gpu());
  watcher.wait_for_more_frames(3);
  for (const Footage& footage : {Footage{.size = {640, 360}, .frames = 10},
                                 Footage{.frames = 10, .options = {"-pix_fmt", "yuv444p"}},
                                 Footage{.size = {630, 474}, .frames = 10}}) {
    const path file = write_footage(folder / "a.ts", footage);
    camera.set_clip(Clip::load(file));
    watcher.wait_for(
        [&](const Seen& now) { return now.frames.back().picture.size() == footage.size; });
    const Seen seen = watcher.wait_for_more_frames(3);
    const Picture& picture = seen.frames.back().picture;
    EXPECT_THAT(seen.downs, testing::IsEmpty());
    if (!footage.options.empty()) {
      EXPECT_EQ(seen.ups.back().decoder, "software");
      continue;
    }
    EXPECT_EQ(picture.memory, Memory::device);
    EXPECT_EQ(std::ranges::count(reference_frames(file, footage.size), downloaded(picture)), 1);
  }
}

TEST_F(NvdecTest, LeavesACameraToSoftwareIfItsGpuCannotBeUsed) {
  const TestCamera camera;
  const Seen seen =
      Watcher(patient_settings(camera.url()), {.cuda_device = 1000}).wait_for_more_frames(3);
  EXPECT_EQ(seen.ups.back().decoder, "software");
  EXPECT_THAT(seen.ups.back().why_software, HasSubstr("CUDA"));
}

}  // namespace
}  // namespace cutwater::test
