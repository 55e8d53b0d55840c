#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "output/encode/h264/headers.hpp"
#include "tests/output/h264/scenes.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void expect_exact(const Encoded& encoded) {
  EXPECT_TRUE(same(decode_with_ffmpeg(encoded.units), encoded.reconstructions)) << "FFmpeg";
  EXPECT_TRUE(same(decode_with_openh264(encoded.units), encoded.reconstructions)) << "OpenH264";
}

/// What ffprobe reads from the stream's headers.
std::string probed(const TestVideo& stream, const std::string& fields) {
  const TempFolder folder;
  const auto file = folder.write("probe.h264", annex_b(encode_on_cpu(stream).units[0]));
  return output_of({"ffprobe", "-show_entries", "stream=" + fields, "-of", "compact=p=0", file});
}

TEST(H264Conformance, RandomStreamsDecodeToTheReconstruction) {
  // --gtest_shuffle with --gtest_repeat tries others.
  const unsigned first =
      GTEST_FLAG_GET(shuffle) ? 1000 * testing::UnitTest::GetInstance()->random_seed() : 0;
  for (unsigned seed = first; seed < first + 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    expect_exact(encode_on_cpu(random_stream(seed)));
  }
}

TEST(H264Conformance, EveryQpDecodesToTheReconstruction) {
  for (int qp = 0; qp <= 51; ++qp) {
    SCOPED_TRACE(qp);
    TestVideo stream{{.qp = qp}};
    stream.add(Pattern::patchwork, {98, 70}, 3, qp).add(Pattern::extremes, {98, 70}, 2, qp);
    const Encoded encoded = encode_on_cpu(stream);
    EXPECT_EQ(encoded.units[0].qp, std::max(qp - 3, 0));
    EXPECT_EQ(encoded.units[1].qp, qp);
    expect_exact(encoded);
  }
}

TEST(H264Conformance, FourKDecodesToTheReconstruction) {
  expect_exact(encode_on_cpu(TestVideo{{.qp = 30}}.add(Pattern::flat, {3840, 2160}, 2)));
}

TEST(H264Conformance, TheWidestAndTallestPicturesDecodeToTheReconstruction) {
  TestVideo stream{{.qp = 30}};
  stream.add(Pattern::panning, {max_picture_side, 2}, 2)
      .add(Pattern::panning, {2, max_picture_side}, 2);
  expect_exact(encode_on_cpu(stream));
}

TEST(H264Conformance, ChainsOfIntraMacroblocksThatHaveToBeBrokenDecodeToTheReconstruction) {
  for (const Size size : {Size{3000, 80}, Size{64, 1500}}) {
    TestVideo stream{{.qp = 22}};
    expect_exact(
        encode_on_cpu(stream.add(Pattern::pixelated, size, 3).add(Pattern::panning, size, 1)));
  }
}

TEST(H264Conformance, FrameNumbersWrapRound) {
  expect_exact(encode_on_cpu(TestVideo{{.qp = 30}}.add(Pattern::panning, {32, 18}, 600)));
}

TEST(H264Conformance, NoMacroblockTakesMoreThan3200Bits) {
  constexpr std::size_t around_it = 12;
  for (int qp = 0; qp < 24; ++qp) {
    TestVideo stream{{.qp = qp}};
    stream.add(Pattern::noise, {16, 16}, 8, qp).add(Pattern::extremes, {16, 16}, 4, 5 * qp);
    for (const h264::AccessUnit& unit : encode_on_cpu(stream).units) {
      std::size_t bytes = unit.bytes.size();
      for (std::size_t at = 0; (at = unit.bytes.find("\0\0\3", at, 3)) != std::string::npos; ++at) {
        --bytes;
      }
      EXPECT_LE(bytes, 3200 / 8 + around_it) << "at QP " << qp;
    }
  }
}

TEST(H264Headers, KeyframesComeOnDemandAndWithEachNewFormat) {
  TestVideo stream;
  stream.add(Pattern::panning, {48, 32}, 4).add(Pattern::panning, {33, 19}, 4);
  stream.inputs[2].keyframe = true;
  stream.inputs[6].picture.color.matrix = stream.inputs[7].picture.color.matrix = ColorTags::bt709;
  const Encoded encoded = encode_on_cpu(stream);
  std::vector<int> keyframes;
  std::vector<int> new_headers;
  for (int i = 0; i < std::ssize(encoded.units); ++i) {
    const h264::AccessUnit& unit = encoded.units[i];
    if (unit.keyframe) keyframes.push_back(i);
    if (i > 0 && unit.parameter_sets != encoded.units[i - 1].parameter_sets)
      new_headers.push_back(i);
  }
  EXPECT_THAT(keyframes, ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(new_headers, ElementsAre(4, 6));
  EXPECT_THAT(encoded.reconstructions.back(), testing::StartsWith("32x18 "));

  const AccessUnits late_start(encoded.units.begin() + 2, encoded.units.end());
  EXPECT_TRUE(same(decode_with_ffmpeg(late_start),
                   {encoded.reconstructions.begin() + 2, encoded.reconstructions.end()}));
}

TEST(H264Headers, CarryColourAspectAndRate) {
  TestVideo stream{{.frame_rate = {30000, 1001}}};
  Picture& picture = stream.add(Pattern::flat, {70, 50}, 1).inputs[0].picture;
  picture.color = {.full_range = true, .matrix = ColorTags::bt601, .primaries = 5, .transfer = 1};
  picture.sample_aspect = {24, 22};
  EXPECT_EQ(probed(stream,
                   "profile,width,height,has_b_frames,sample_aspect_ratio,color_range,color_space,"
                   "color_transfer,color_primaries"),
            "profile=Constrained Baseline|width=70|height=50|has_b_frames=0|"
            "sample_aspect_ratio=12:11|color_range=pc|color_space=smpte170m|color_transfer=bt709|"
            "color_primaries=bt470bg\n");

  // For a raw stream, FFmpeg 7's ffprobe prints the rate of fields.
  const TempFolder folder;
  const auto file = folder.write("a.h264", annex_b(encode_on_cpu(stream).units[0]));
  EXPECT_THAT(output_of({"ffmpeg", "-i", file, "-f", "yuv4mpegpipe", "-"}),
              HasSubstr(" F30000:1001 "));
}

TEST(H264Headers, NameTheLowestLevelThatHoldsTheStream) {
  const auto level = [](Size size, int rate, std::optional<std::int64_t> bitrate = {}) {
    const h264::Settings settings{.frame_rate = {rate, 1}, .bitrate = bitrate};
    return static_cast<int>(h264::parameter_sets({size}, settings)[7]);
  };
  EXPECT_EQ(level({640, 480}, 30), 30);
  EXPECT_EQ(h264::parameter_sets({{1920, 1080}}, {.frame_rate = {30, 1}, .qp = 10})[7], 50);
  EXPECT_EQ(level({1280, 720}, 30), 31);
  EXPECT_EQ(level({1920, 1080}, 30), 40);
  EXPECT_EQ(level({1920, 1080}, 30, 30'000'000), 41);
  EXPECT_EQ(level({1920, 1080}, 60), 42);
  EXPECT_EQ(level({3840, 2160}, 30), 51);
  EXPECT_EQ(level({7680, 4320}, 30), 60);
  EXPECT_EQ(level({4096, 16}, 1), 40);
  EXPECT_THROW(level({8192, 8192}, 1), Error);
  EXPECT_THROW(level({16384, 128}, 1), Error);
}

TEST(H264Headers, APictureThatIsTooSmallIsRefusedAndTheNextIsAKeyframe) {
  h264::CpuEncoder encoder({});
  const Picture good = draw(Pattern::flat, {16, 16}, 1, 0);
  encoder.encode({good});
  EXPECT_THAT([&] { encoder.encode({draw(Pattern::flat, {1, 9}, 1, 0)}); },
              testing::ThrowsMessage<Error>(HasSubstr("from 2x2")));
  EXPECT_TRUE(encoder.encode({good}).keyframe);
}

}  // namespace
}  // namespace cutwater::test
