#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/clip.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Process : public testing::Test {
 protected:
  static constexpr std::size_t length = 12;

  Finished process(Command arguments, const fs::path& input = "/dev/null") const {
    arguments.insert(arguments.begin(), "process");
    return cutwater(arguments, {.input = input, .folder = folder.path()});
  }

  std::set<std::string> files(const std::string& under = ".") const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder / under)) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  const TempFolder folder;
  const fs::path clip = write_footage(folder / "a.mkv", {.size = {64, 48}, .frames = length});
};

TEST_F(Process, PassesEveryFrameUnchangedWithoutStages) {
  const Finished piped = process({"-", "-o", "-"}, clip);
  ASSERT_EQ(piped.status, 0) << piped.errors;
  const auto expected = decode(clip);
  const auto frames = decode(folder.write("out.y4m", piped.output));
  ASSERT_EQ(frames.size(), length);
  for (std::size_t i = 0; i < length; ++i) EXPECT_EQ(frames[i].samples, expected[i].samples) << i;
}

TEST_F(Process, WritesTheMaskOfItsStages) {
  ASSERT_EQ(process({"a.mkv", "-o", "mask.y4m", "--view", "mask", "--stage",
                     "graphcut: {model: threshold, level: 120, smoothness: 0}"})
                .status,
            0);
  std::string expected = decode(clip).back().samples;
  for (char& sample : expected) sample = static_cast<unsigned char>(sample) >= 120 ? '\xff' : '\0';
  EXPECT_EQ(decode(folder / "mask.y4m").back().samples, expected);
}

TEST_F(Process, NeverOverwritesUnaskedNorItsOwnInput) {
  folder.write("old.mp4", "precious");
  EXPECT_EQ(process({"a.mkv", "-o", "old.mp4"}).status, 2);
  EXPECT_EQ(process({"a.mkv", "-o", "old.mp4", "--skip-existing"}).status, 0);
  EXPECT_EQ(process({"missing.mkv", "-o", "old.mp4", "--overwrite"}).status, 1);
  EXPECT_EQ(read_file(folder / "old.mp4"), "precious");
  EXPECT_EQ(process({"a.mkv", "-o", "old.mp4", "--overwrite"}).status, 0);
  EXPECT_EQ(decode(folder / "old.mp4").size(), length);

  const std::string original = read_file(clip);
  fs::create_symlink(clip, folder / "link.mkv");
  EXPECT_EQ(process({"a.mkv", "-o", "./a.mkv", "--overwrite"}).status, 2);
  EXPECT_EQ(process({"link.mkv", "-o", "a.mkv", "--overwrite"}).status, 2);
  EXPECT_EQ(process({"-", "-o", "a.mkv", "--overwrite"}, clip).status, 2);
  EXPECT_EQ(read_file(clip), original);
}

TEST_F(Process, NoLaterFrameOverwritesAnInput) {
  ASSERT_EQ(process({"a.mkv", "-o", "out/{frame}.png", "--stage", "sobel"}).status, 0);
  fs::rename(folder / "out/000001.png", folder / "a000002.png");
  const std::string original = read_file(folder / "a000002.png");
  const Finished finished =
      process({"a.mkv", "a000002.png", "-o", "{name}{frame}.png", "--overwrite"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("a000002.png is also an input"));
  EXPECT_EQ(read_file(folder / "a000002.png"), original);
  EXPECT_THAT(files(), ElementsAre("a.mkv", "a000002.png", "a000002000001.png", "out"));
}

TEST_F(Process, OverwritesOnlyFiles) {
  output_of({"mkfifo", folder / "pipe.y4m"});
  fs::create_directory(folder / "folder.mp4");
  for (const char* output : {"pipe.y4m", "folder.mp4"}) {
    const Finished finished = process({"a.mkv", "-o", output, "--overwrite"});
    EXPECT_EQ(finished.status, 2) << output;
    EXPECT_THAT(finished.errors, HasSubstr("is a folder, a pipe or a device"));
  }
  EXPECT_TRUE(fs::is_fifo(folder / "pipe.y4m"));
}

TEST_F(Process, VideoToImagesNeedsAFrameNumber) {
  const Finished refused = process({"a.mkv", "-o", "out.png"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("{frame}"));

  EXPECT_EQ(process({"a.mkv", "-o", "out/{frame}.png"}).status, 0);
  EXPECT_EQ(files("out").size(), length);
  EXPECT_EQ(process({"out/000001.png", "-o", "out/{frame}.png", "--overwrite"}).status, 2);
  EXPECT_EQ(process({"out/000001.png", "-o", "still.jpg", "--stage", "scale: {width: 32}"}).status,
            0);
  EXPECT_EQ(decode(folder / "still.jpg").at(0).size, (Size{32, 24}));
}

TEST_F(Process, OneBadInputDoesNotStopTheRest) {
  folder.write("empty.mkv", "");
  fs::copy(clip, folder / "z.mkv");
  const Finished finished =
      process({"a.mkv", "empty.mkv", "no.mkv", "z.mkv", "-o", "out/{name}.mp4"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, HasSubstr("no.mkv: no such file"));
  EXPECT_THAT(finished.errors, HasSubstr("2 of 4 inputs failed"));
  EXPECT_THAT(files("out"), ElementsAre("a.mp4", "z.mp4"));
}

TEST_F(Process, TwoInputsMayNotShareAnOutput) {
  fs::copy(clip, folder / "a.avi");
  EXPECT_EQ(process({"a.mkv", "a.avi", "-o", "{name}.mp4"}).status, 2);
  EXPECT_EQ(process({"a.mkv", "b.mkv", "-o", "all.mp4", "--overwrite"}).status, 2);
  EXPECT_THAT(files(), ElementsAre("a.avi", "a.mkv"));
}

TEST_F(Process, ShardsTakeEachInputOnce) {
  for (const char* name : {"b.mkv", "c.mkv"}) fs::copy(clip, folder / name);
  EXPECT_EQ(process({"c.mkv", "a.mkv", "b.mkv", "-o", "out/{name}.y4m", "--shard", "1/2"}).status,
            0);
  EXPECT_THAT(files("out"), ElementsAre("b.y4m"));
  EXPECT_EQ(process({"a.mkv", "b.mkv", "c.mkv", "-o", "out/{name}.y4m", "--shard", "0/2"}).status,
            0);
  EXPECT_THAT(files("out"), ElementsAre("a.y4m", "b.y4m", "c.y4m"));
}

}  // namespace
}  // namespace cutwater::test
