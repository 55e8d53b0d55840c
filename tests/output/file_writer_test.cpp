#include "output/file/file_writer.hpp"

#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using output::FileTarget;
using output::FileWriter;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void write(const FileTarget& target, const std::vector<Picture>& pictures) {
  const auto writer = FileWriter::open(target);
  for (int i = 0; i < std::ssize(pictures); ++i) writer->write(result_of(pictures[i], i));
  writer->finish();
}

std::vector<Picture> numbered_pictures(int count) {
  std::vector<Picture> pictures(count);
  for (int i = 0; i < count; ++i) pictures[i] = OutputRig::numbered(i);
  return pictures;
}

class VideoFile : public testing::TestWithParam<std::string> {
 protected:
  TempFolder folder;
  const std::filesystem::path path = folder / ("né:w %d." + GetParam());
};

TEST_P(VideoFile, HoldsOneFrameForEachWritten) {
  for (const int count : {1, 37}) {
    write({.path = path, .overwrite = true}, numbered_pictures(count));
    const std::vector<int> levels = levels_in(path);
    ASSERT_EQ(levels.size(), count);
    for (int i = 0; i < count; ++i) EXPECT_NEAR(levels[i], level_of(i), 1);
  }
  EXPECT_EQ(stream_of(path, "r_frame_rate"), "25/1");
  EXPECT_THAT(files_in(folder.path()), ElementsAre(path));
}

TEST_P(VideoFile, KeepsColourTagsAndSampleAspect) {
  Picture picture = flat_picture(small, 250);
  picture.color = {true, ColorTags::bt709, ColorTags::bt709, ColorTags::bt709};
  picture.sample_aspect = {4, 3};
  write({path}, {picture});
  EXPECT_EQ(stream_of(path, "sample_aspect_ratio,color_range"), "4:3,pc");
  if (GetParam() != "y4m") {
    EXPECT_EQ(stream_of(path, "color_space,color_transfer,color_primaries"), "bt709,bt709,bt709");
  }
}

TEST_P(VideoFile, LaterSizesAndRangesAreMadeLikeTheFirst) {
  std::vector pictures{flat_picture({33, 25}, 100), flat_picture({64, 48}, 255),
                       flat_picture({33, 25}, 0)};
  pictures[1].color.full_range = true;
  pictures[2].color.full_range = true;
  write({path}, pictures);
  EXPECT_EQ(stream_of(path, "width,height"), GetParam() == "y4m" ? "33,25" : "32,24");
  const std::vector<int> levels = levels_in(path);
  EXPECT_NEAR(levels.at(1), 235, 1);
  EXPECT_NEAR(levels.at(2), 16, 1);
}

TEST_P(VideoFile, HasItsNameOnlyWhenFinished) {
  {
    const auto writer = FileWriter::open({path});
    for (int i = 0; i < 30; ++i) writer->write(result_of(OutputRig::numbered(i), i));
    EXPECT_FALSE(exists(path));
  }
  write({path}, {});
  EXPECT_THAT(files_in(folder.path()), IsEmpty());
}

TEST_P(VideoFile, NeverReplacesAFileUnaskedEvenOneThatAppearsMeanwhile) {
  const auto writer = FileWriter::open({path});
  writer->write(result_of(OutputRig::numbered(0), 0));
  folder.write(path, "precious");
  EXPECT_THAT(refusal_of([&] { writer->finish(); }), HasSubstr("--overwrite"));
  EXPECT_THAT(refusal_of([&] { FileWriter::open({path}); }), HasSubstr("--overwrite"));
  EXPECT_EQ(read_file(path), "precious");
}

INSTANTIATE_TEST_SUITE_P(, VideoFile, testing::Values("mp4", "MKV", "y4m"),
                         [](const auto& extension) { return extension.param; });

TEST(Y4m, IsLosslessAlsoOnStandardOutput) {
  const TempFolder folder;
  const Picture picture = noise_picture({5, 3}, 1);
  testing::internal::CaptureStdout();
  write({"-"}, {picture});
  const auto file = folder.write("a.y4m", testing::internal::GetCapturedStdout());
  std::string samples;
  for (const OwnedPlane& plane : {picture.y, picture.cb, picture.cr}) {
    for (int y = 0; y < plane.height; ++y) samples.append(plane.row(y), plane.row(y) + plane.width);
  }
  EXPECT_EQ(output_of({"ffmpeg", "-v", "error", "-i", file, "-f", "rawvideo", "-"}), samples);
}

TEST(Images, ShowThePlayersColours) {
  const TempFolder folder;
  Picture orange = flat_picture({3, 3}, 91, 101, 191);
  orange.color.matrix = ColorTags::bt709;
  for (const char* name : {"a.png", "a.jpg"}) {
    write({folder / name}, {orange});
    const std::vector<int> rgb = rgb_of(folder / name);
    ASSERT_EQ(rgb.size(), 27);
    EXPECT_NEAR(rgb[24], 200, 3) << name;
    EXPECT_NEAR(rgb[25], 60, 3) << name;
    EXPECT_NEAR(rgb[26], 30, 3) << name;
  }
}

TEST(Images, FullRangeGreyKeepsItsLevelsInAPng) {
  const TempFolder folder;
  Picture ramp = flat_picture({256, 2}, 0);
  std::iota(ramp.y.row(0), ramp.y.row(0) + 256, 0);
  ramp.color.full_range = true;
  write({folder / "a.png"}, {ramp});
  const std::vector<int> rgb = rgb_of(folder / "a.png");
  for (int i = 0; i < 3 * 256; ++i) ASSERT_EQ(rgb.at(i), i / 3);
}

TEST(Images, AMaskIsAnExactGreyPng) {
  const TempFolder folder;
  Picture mask = flat_picture({2, 1}, 255);
  mask.y.at(0, 0) = 0;
  mask.color.full_range = true;
  write({.path = folder / "a.png", .encoding = {.view = View::mask}}, {mask});
  EXPECT_EQ(stream_of(folder / "a.png", "pix_fmt"), "gray");
  EXPECT_THAT(rgb_of(folder / "a.png"), ElementsAre(0, 0, 0, 255, 255, 255));
}

TEST(Images, SeveralFramesNeedAPlaceholder) {
  const TempFolder folder;
  EXPECT_THAT(refusal_of([&] { write({folder / "a.png"}, numbered_pictures(2)); }),
              HasSubstr("{frame}"));
  EXPECT_THAT(files_in(folder.path()), IsEmpty());

  const std::string pattern = folder / "new" / "{frame}.png";
  write({pattern}, numbered_pictures(2));
  EXPECT_THAT(files_in(folder / "new"),
              ElementsAre(folder / "new/000001.png", folder / "new/000002.png"));
  EXPECT_EQ(output::finished_file(pattern), folder / "new/000001.png");
}

TEST(FileTargets, NullWantsNoPictureAndUnknownFormatsAreRefused) {
  EXPECT_FALSE(FileWriter::open({"null"})->wanted()(View::picture, Memory::host));
  EXPECT_THAT(refusal_of([] { output::check_file_target("a.avi"); }), HasSubstr(".mp4, .mkv"));
  EXPECT_THAT(refusal_of([] { output::check_file_target("{frame}.mp4"); }), HasSubstr("images"));
}

}  // namespace
}  // namespace cutwater::test
