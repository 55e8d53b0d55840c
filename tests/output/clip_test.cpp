#include "output/record/clip.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/error.hpp"
#include "output/record/archive_files.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;

constexpr WallClock::time_point noon{1'800'000'000s};

class Clips : public testing::Test {
 protected:
  /// Writes a segment that starts so long after noon: by default 40 numbered frames in 1.6 s, with
  /// a keyframe every 10.
  std::filesystem::path add_segment(Duration start, Footage footage = numbered_footage()) {
    footage.options = {"-qp", "1", "-movflags", "empty_moov+default_base_moof+frag_keyframe"};
    if (footage.codec == Codec::h264) {
      footage.options.insert(
          footage.options.end(),
          {"-x264-params", fmt::format("repeat-headers=1:keyint=10:scenecut=0:b-adapt=0:bframes={}",
                                       footage.b_frames)});
    }
    return write_footage(folder / output::NamePattern{"a_", ".mp4"}.name_at(noon + start), footage);
  }

  std::unique_ptr<output::ClipJoiner> open(Duration from, Duration to) const {
    return output::ClipJoiner::open({.dir = folder.path(), .prefix = "a_"}, noon + from, noon + to);
  }

  std::filesystem::path clip(Duration from, Duration to) const {
    const auto joiner = open(from, to);
    if (!joiner) throw std::runtime_error("there is no clip");
    std::string bytes;
    while (const auto part = joiner->next()) bytes += *part;
    return folder.write("clip.mp4", bytes);
  }

  TempFolder folder;
};

TEST_F(Clips, StartAtTheKeyframeBeforeAndCloseUpGaps) {
  for (const Duration start : {0s, 2s, 60s, 120s}) add_segment(start);
  const auto file = clip(2500ms, 60'200ms);
  const std::vector<int> levels = levels_in(file);
  ASSERT_EQ(levels.size(), 30 + 6);
  EXPECT_NEAR(levels.front(), level_of(10), 1);
  EXPECT_TRUE(are_consecutive(levels));
  EXPECT_NEAR(std::stod(stream_of(file, "duration")), 36 / 25.0, 0.001);

  EXPECT_EQ(levels_in(clip(10s, 100s)).size(), 40);
  EXPECT_FALSE(open(10s, 50s));
  EXPECT_FALSE(open(-10s, -1s));
}

TEST_F(Clips, LeaveOutWhatWasRecordedUnredactedUnderAnEarlierConfig) {
  const auto segment = add_segment(0s);
  rename(segment, folder / "plain.mp4");
  output_of({"ffmpeg", "-i", folder / "plain.mp4", "-c", "copy", "-metadata", "comment=unredacted",
             segment});
  EXPECT_FALSE(open(0s, 10s));
  EXPECT_TRUE(output::ClipJoiner::open(
      {.dir = folder.path(), .prefix = "a_", .is_unredacted = true}, noon, noon + 10s));
}

TEST_F(Clips, KeepReorderedFramesAndSound) {
  Footage reordered = numbered_footage();
  reordered.b_frames = 2;
  for (const Duration start : {0s, 10s}) {
    const auto silent = folder / "silent.mp4";
    const auto segment = add_segment(start, reordered);
    rename(segment, silent);
    output_of({"ffmpeg", "-i", silent, "-f", "lavfi", "-i", "sine=d=1.6", "-c:v", "copy",
               "-movflags", "empty_moov+default_base_moof+frag_keyframe", segment});
  }
  const auto file = clip(0s, 20s);
  EXPECT_EQ(levels_in(file).size(), 80);
  EXPECT_TRUE(are_consecutive(levels_in(file)));
  const std::string sound = output_of({"ffprobe", "-v", "error", "-select_streams", "a",
                                       "-show_entries", "stream=duration", "-of", "csv=p=0", file});
  EXPECT_NEAR(std::stod(sound), 3.2, 0.15);
}

TEST_F(Clips, HaveSoundThatStartsLaterInItsPlace) {
  add_segment(0s);
  for (const auto& [start, channels] : {std::pair(10s, "2"), std::pair(20s, "1")}) {
    const auto segment = add_segment(start);
    rename(segment, folder / "silent.mp4");
    output_of({"ffmpeg", "-i", folder / "silent.mp4", "-f", "lavfi", "-i", "sine=d=1.6", "-ac",
               channels, "-c:v", "copy", "-movflags", "empty_moov+frag_keyframe", segment});
  }
  const auto file = clip(0s, 30s);
  EXPECT_EQ(levels_in(file).size(), 3 * 40);
  const std::string samples =
      output_of({"ffmpeg", "-v", "error", "-i", file, "-ar", "2000", "-f", "u8", "-xerror", "-"});
  EXPECT_NEAR(samples.find_first_not_of("\x7f\x80\x81") / 2000.0, 3.2, 0.08);
}

TEST_F(Clips, GoOnPastADamagedOrCutSegmentAndAChangeOfSize) {
  const auto cut = add_segment(0s);
  resize_file(cut, file_size(cut) * 3 / 4);
  resize_file(add_segment(10s), 20);
  Footage larger = numbered_footage();
  larger.size = {320, 240};
  add_segment(20s, larger);
  const std::vector<int> levels = levels_in(clip(0s, 30s));
  ASSERT_GE(levels.size(), 10 + 40);
  EXPECT_NEAR(levels.back(), level_of(39), 1);
  EXPECT_TRUE(are_consecutive({levels.end() - 40, levels.end()}));
}

TEST_F(Clips, FollowParameterSetsThatOnlyTheSegmentsHeadersHave) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    Footage footage = numbered_footage();
    footage.codec = codec;
    footage.options.insert(footage.options.end(), {"-y", "-movflags", "empty_moov+frag_keyframe"});
    for (const int part : {0, 1, 2}) {
      footage.size = part == 1 ? Size{96, 64} : Size{64, 48};
      write_footage(folder / output::NamePattern{"a_", ".mp4"}.name_at(noon + part * 10s), footage);
    }
    const std::vector<int> levels = levels_in(clip(0s, 30s));
    EXPECT_EQ(levels.size(), 3 * 40);
    EXPECT_TRUE(are_consecutive(levels));
  }
}

TEST_F(Clips, SayWhereTheCodecChanges) {
  add_segment(0s);
  add_segment(10s, {.codec = Codec::mjpeg, .frames = 5});
  EXPECT_THAT(
      [&] { clip(0s, 20s); },
      testing::ThrowsMessage<Error>(testing::HasSubstr("codec changes at 2027-01-15T08:00:10")));
  EXPECT_EQ(levels_in(clip(10s, 20s)).size(), 5);
}

}  // namespace
}  // namespace cutwater::test
