#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "output/encode/encoder_probe.hpp"
#include "tests/output/jpeg_checks.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using output::JpegEncoder;
using output::JpegOptions;

struct Tagged {
  ColorTags color;
  int height;
  std::array<int, 3> samples;
};

/// R 200, G 60, B 30, worked out by the standards' formulas.
const std::array<Tagged, 5> orange{{
    {{.matrix = ColorTags::bt601}, 16, {101, 94, 192}},
    {{.matrix = ColorTags::bt709}, 16, {91, 101, 191}},
    {{.full_range = true, .matrix = ColorTags::bt601}, 16, {98, 89, 200}},
    {{.full_range = true, .matrix = ColorTags::bt709}, 16, {88, 97, 199}},
    {{}, 720, {91, 101, 191}},
}};

void check_colours(JpegEncoder& encoder, const Placer& place) {
  const TempFolder folder;
  for (const auto& [color, height, samples] : orange) {
    Picture picture = flat_picture({16, height}, samples[0], samples[1], samples[2]);
    picture.color = color;
    const auto rgb = rgb_of(folder.write("a.jpg", encoder.encode(place(picture), {.quality = 95})));
    SCOPED_TRACE(testing::PrintToString(samples));
    EXPECT_NEAR(rgb.at(0), 200, 3);
    EXPECT_NEAR(rgb.at(1), 60, 3);
    EXPECT_NEAR(rgb.at(2), 30, 3);
  }
}

/// The left half is black and the right half white.
Picture halves(Size size) {
  const Picture picture = flat_picture(size, 235);
  for (int y = 0; y < size.height; ++y) std::fill_n(picture.y.row(y), size.width / 2, 16);
  return picture;
}

void check_sizes(JpegEncoder& encoder, const Placer& place) {
  const TempFolder folder;
  const std::vector<std::tuple<Size, JpegOptions, Size>> cases{
      {{1, 1}, {}, {1, 1}},
      {{63, 47}, {}, {63, 47}},
      {{63, 47}, {.side_multiple = 8}, {56, 40}},
      {{1920, 1080}, {.max_side = 400}, {384, 216}},
  };
  for (const auto& [source, options, expected] : cases) {
    const auto rgb = rgb_of(folder.write("a.jpg", encoder.encode(place(halves(source)), options)));
    ASSERT_EQ(rgb.size(), 3 * expected.area()) << source.width;
    EXPECT_NEAR(rgb.back(), 255, 8);
    EXPECT_NEAR(rgb.front(), source.width > 1 ? 0 : 255, 8);
  }
}

TEST(Jpeg, FfmpegsEncoderKeepsColoursAndSizes) {
  const auto encoder = JpegEncoder::open(std::nullopt);
  EXPECT_STREQ(encoder->name(), "mjpeg");
  EXPECT_EQ(JpegEncoder::memory(std::nullopt), Memory::host);
  check_jpeg_encoder(*encoder, std::identity{});
}

TEST(EncoderProbe, TheCpusEncodersOpen) {
  const auto reports = output::probe_encoders(std::nullopt);
  ASSERT_EQ(reports.size(), 3);
  for (const auto& report : reports) EXPECT_EQ(report.problem, std::nullopt) << report.name;
}

TEST(EncoderProbe, AGpuThatIsNotThereGivesReasons) {
  const auto reports = output::probe_encoders(99);
  ASSERT_EQ(reports.size(), 3);
  for (const auto& report : reports) EXPECT_NE(report.problem.value_or(""), "") << report.name;
}

}  // namespace

void check_jpeg_encoder(JpegEncoder& encoder, const Placer& place) {
  check_colours(encoder, place);
  check_sizes(encoder, place);
  const Picture noise = place(noise_picture(small, 1));
  EXPECT_LT(2 * encoder.encode(noise, {.quality = 20}).size(),
            encoder.encode(noise, {.quality = 90}).size());
}

}  // namespace cutwater::test
