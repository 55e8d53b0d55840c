#include <cmath>
#include <numeric>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/cuts/footage.hpp"
#include "tests/output/h264/scenes.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::test {
namespace {

constexpr int fps = 25;

/// People crossing a car park, with a keyframe every two seconds.
TestVideo sample_stream(const h264::Settings& settings, Size size, int count) {
  TestVideo stream{settings};
  for (const Frame& frame : footage_frames({sample_footage(), size, fps, 0, count})) {
    const Duration time = frame.timing.time;
    stream.inputs.push_back({frame.picture, time, time % std::chrono::seconds(2) == Duration{}});
  }
  return stream;
}

std::vector<double> bits_of(const AccessUnits& units) {
  std::vector<double> bits;
  for (const h264::AccessUnit& unit : units) bits.push_back(8.0 * annex_b(unit).size());
  return bits;
}

double total(std::span<const double> bits) {
  return std::accumulate(bits.begin(), bits.end(), 0.0);
}

/// The most seconds that ever wait in a buffer which drains at `rate`.
double peak_fill(const std::vector<double>& bits, double rate) {
  double fill = 0;
  double peak = 0;
  for (const double picture : bits) {
    fill = std::max(fill - 1.0 / fps, 0.0) + picture / rate;
    peak = std::max(peak, fill);
  }
  return peak;
}

double luma_psnr(const TestVideo& stream, const std::vector<std::string>& decoded) {
  double error = 0;
  double count = 0;
  for (std::size_t i = 0; i < decoded.size(); ++i) {
    const Picture& picture = stream.inputs[i].picture;
    const std::string source = samples_of(picture.planes());
    const std::size_t start = source.find(' ') + 1;
    for (std::size_t at = start; at < start + picture.size().area(); ++at, ++count) {
      error += std::pow(std::uint8_t(source[at]) - std::uint8_t(decoded[i][at]), 2);
    }
  }
  return 10 * std::log10(255.0 * 255 * count / error);
}

TEST(H264RateControl, ABitrateHoldsOverAnyTenSeconds) {
  TestVideo stream = sample_stream({}, {128, 96}, 14 * fps);
  for (const int bitrate : {40'000, 150'000}) {
    stream.settings.bitrate = bitrate;
    const std::vector<double> bits = bits_of(encode_on_cpu(stream).units);
    for (std::size_t start = 0; start + 10 * fps <= bits.size(); ++start) {
      ASSERT_NEAR(total(std::span(bits).subspan(start, 10 * fps)) / 10 / bitrate, 1, 0.05)
          << bitrate << " from picture " << start;
    }
    EXPECT_LE(peak_fill(bits, bitrate), 1);
  }
}

TEST(H264RateControl, ABitrateIsSpentByStreamTimeWhateverTheNominalRate) {
  constexpr int bitrate = 40'000;
  TestVideo stream = sample_stream({.bitrate = bitrate}, {128, 96}, 150);
  for (h264::Input& input : stream.inputs) input.time *= 3;
  const double seconds = 3.0 * 150 / fps;
  EXPECT_NEAR(total(bits_of(encode_on_cpu(stream).units)) / seconds / bitrate, 1, 0.05);
}

TEST(H264RateControl, SuddenNoiseAndKeyframesNeverOverflowTheBuffer) {
  constexpr int rate = 60'000;
  for (const h264::Settings& settings : {h264::Settings{.bitrate = rate}, {.max_bitrate = rate}}) {
    TestVideo stream{settings};
    stream.add(Pattern::flat, {96, 64}, 40).add(Pattern::noise, {96, 64}, 20);
    stream.add(Pattern::extremes, {96, 64}, 20, 2).add(Pattern::patchwork, {160, 96}, 20);
    for (const int index : {45, 46, 47, 70}) stream.inputs[index].keyframe = true;
    const Encoded encoded = encode_on_cpu(stream);
    EXPECT_LE(peak_fill(bits_of(encoded.units), rate), 1);
    EXPECT_TRUE(same(decode_with_ffmpeg(encoded.units), encoded.reconstructions));
  }
}

TEST(H264RateControl, NoPictureIsLargerThanItsLevelAllows) {
  constexpr Size size{96, 64};
  constexpr double half_of_raw = 12 * size.area() / 2.0;
  TestVideo stream{{.bitrate = 5'000'000}};
  EXPECT_THAT(bits_of(encode_on_cpu(stream.add(Pattern::noise, size, 30)).units),
              testing::Each(testing::Le(half_of_raw)));
}

TEST(H264RateControl, ALowerQualityNumberGivesABetterPicture) {
  TestVideo stream = sample_stream({}, {128, 96}, 20);
  const double usual = luma_psnr(stream, encode_on_cpu(stream).reconstructions);
  stream.settings.quality = 18;
  EXPECT_GT(luma_psnr(stream, encode_on_cpu(stream).reconstructions), usual + 2);
}

struct RatePoint {
  double psnr;
  double bits;
};

RatePoint with_builtin(const TestVideo& stream) {
  const Encoded encoded = encode_on_cpu(stream);
  return {luma_psnr(stream, encoded.reconstructions), total(bits_of(encoded.units))};
}

RatePoint with_ultrafast(const TestVideo& stream, const std::string& option, int value) {
  const Size size = stream.inputs[0].picture.size();
  const std::string dimensions = fmt::format("{}x{}", size.width, size.height);
  std::string raw;
  for (const h264::Input& input : stream.inputs) {
    raw += samples_of(input.picture.planes()).substr(dimensions.size() + 1);
  }
  const TempFolder folder;
  const std::string file = folder / "x264.h264";
  output_of({"ffmpeg", "-f", "rawvideo", "-s", dimensions, "-i", folder.write("raw.yuv", raw),
             "-c:v", "libx264", "-threads", "1", "-preset", "ultrafast", "-tune", "zerolatency",
             option, std::to_string(value), file});
  const std::string decoded = output_of({"ffmpeg", "-i", file, "-f", "rawvideo", "-"});
  std::vector<std::string> pictures;
  const std::size_t bytes = raw.size() / stream.inputs.size();
  for (std::size_t at = 0; at < decoded.size(); at += bytes) {
    pictures.push_back(dimensions + " " + decoded.substr(at, bytes));
  }
  return {luma_psnr(stream, pictures), 8.0 * read_file(file).size()};
}

TEST(H264RateControl, TheDefaultHasThePsnrOfUltrafastOrBetter) {
  const TestVideo stream = sample_stream({}, {256, 192}, 2 * fps);
  EXPECT_GE(with_builtin(stream).psnr, with_ultrafast(stream, "-crf", 23).psnr);
}

/// The share of the bits of `ultrafast` at QP 27 that gives its PSNR.
double share_of_ultrafast(TestVideo stream) {
  stream.settings.qp = 27;
  const RatePoint fine = with_builtin(stream);
  stream.settings.qp = 30;
  const RatePoint coarse = with_builtin(stream);
  const RatePoint theirs = with_ultrafast(stream, "-qp", 27);
  const double between = (theirs.psnr - coarse.psnr) / (fine.psnr - coarse.psnr);
  return coarse.bits * std::pow(fine.bits / coarse.bits, between) / theirs.bits;
}

TEST(H264RateControl, TheSamePsnrAsUltrafastTakesAQuarterFewerBits) {
  EXPECT_LE(share_of_ultrafast(sample_stream({}, {256, 192}, 2 * fps)), 0.75);
}

TEST(H264RateControl, FlatCoversTakeAboutAsFewBitsAsWithUltrafast) {
  EXPECT_LE(share_of_ultrafast(TestVideo{}.add(Pattern::pixelated, {640, 480}, 8)), 1.1);
}

}  // namespace
}  // namespace cutwater::test
