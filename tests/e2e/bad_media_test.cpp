#include <csignal>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/private_mount.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/player.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::Gt;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Le;

class BadMedia : public testing::Test {
 protected:
  /// Has ffmpeg make a file from a filter graph.
  fs::path make(const std::string& name, const std::string& graph, const Command& more = {}) const {
    Command command{"ffmpeg", "-v", "error", "-f", "lavfi", "-i", graph};
    command.insert(command.end(), more.begin(), more.end());
    command.push_back(folder / name);
    output_of(command);
    return folder / name;
  }

  Finished process(const fs::path& input) const {
    return cutwater({"process", input, "-o", output, "--overwrite"});
  }

  const TempFolder folder;
  const TempFolder results;
  const fs::path output = results / "out.mp4";
  const fs::path partial = results / "out.partial.mp4";
};

TEST_F(BadMedia, TheMessageSaysWhatAnInputIsInsteadOfVideo) {
  make("cover.png", "testsrc=d=0.04");
  const std::initializer_list<std::pair<fs::path, std::string>> cases{
      {folder / "missing.mp4", "no such file"},
      {folder.path(), "a folder"},
      {folder.write("empty.mp4", "") / "below", "cannot read"},
      {folder / "empty.mp4", "is empty"},
      {make("sound.m4a", "sine=d=0.1"), "only audio"},
      {make("song.flac", "sine=d=0.1",
            {"-i", folder / "cover.png", "-disposition:v", "attached_pic"}),
       "only audio"},
      {folder.write("notes.txt", std::string(4000, 'x')), "not a video"},
      {folder.write("notes", "Nothing to see.\n"), "not a video"},
      {folder.write("notes.mp4", "Nothing to see.\n"), "not a video"},
      {folder.write("notes.png", "Nothing to see.\n"), "not a video"},
      {folder.write("huge.pgm", "P5 12000 12000 255 " + std::string(64, 'x')), "12000x12000"}};
  for (const auto& [file, cause] : cases) {
    const Finished finished = process(file);
    EXPECT_EQ(finished.status, 1) << file;
    EXPECT_THAT(finished.errors, AllOf(HasSubstr(file.string() + ": "), HasSubstr(cause)));
  }
  EXPECT_THAT(process("-").errors, HasSubstr("standard input: it is empty"));
  EXPECT_THAT(files_in(results.path()), IsEmpty());
}

TEST_F(BadMedia, WhatCanBeDecodedOfATruncatedFileIsKept) {
  const Footage footage{.size = {160, 120}, .options = {"-movflags", "faststart"}};
  for (const fs::path& file :
       {write_footage(folder / "a.mp4", footage), write_footage(folder / "a.mkv", footage),
        write_footage(folder / "a.ts"), write_footage(folder / "a.avi", {.codec = Codec::mjpeg}),
        make("a.y4m", "testsrc2=s=64x48:d=2")}) {
    EXPECT_EQ(process(file).status, 0) << file;
    fs::resize_file(file, fs::file_size(file) * 61 / 100);
    const Finished finished = process(file);
    EXPECT_EQ(finished.status, 1) << file;
    const std::size_t kept = levels_in(partial).size();
    EXPECT_THAT(kept, AllOf(Gt(25), Le(35))) << file;
    EXPECT_THAT(finished.errors, AllOf(HasSubstr("truncated or corrupt"),
                                       HasSubstr(fmt::format("frames decoded: {}\n", kept))));
  }
}

TEST_F(BadMedia, APartialOutputIsNeverTakenForAFinishedOne) {
  const fs::path input = write_footage(folder / "a.mkv", {.size = {64, 48}, .frames = 20});
  const std::string whole = read_file(input);
  for (const auto& [name, first] : {std::pair<std::string, std::string>{"a.mp4", "a"},
                                    {"a.y4m", "a"},
                                    {"{frame}.png", "000001"}}) {
    const TempFolder out;
    const std::string extension = fs::path(name).extension();
    const Command command{"process", input, "-o", out / name, "--skip-existing"};
    folder.write("a.mkv", whole.substr(0, whole.size() * 2 / 3));
    for (const char* said : {"what could be read of", "exists; --overwrite replaces it"}) {
      const Finished finished = cutwater(command);
      EXPECT_EQ(finished.status, 1) << name;
      EXPECT_THAT(finished.errors, AllOf(HasSubstr(said), HasSubstr("truncated")));
      EXPECT_TRUE(exists(out / fmt::format("{}.partial{}", first, extension))) << name;
      EXPECT_FALSE(exists(out / (first + extension))) << name;
    }
    folder.write("a.mkv", whole);
    EXPECT_EQ(cutwater(command).status, 0) << name;
    EXPECT_TRUE(exists(out / (first + extension))) << name;
  }

  const std::string half = whole.substr(0, whole.size() * 2 / 3);
  const fs::path same = folder.write("b.partial.mkv", half);
  EXPECT_THAT(cutwater({"process", same, "-o", folder / "b.mkv", "--overwrite"}).errors,
              HasSubstr("is also an input"));
  EXPECT_EQ(read_file(same), half);
}

TEST_F(BadMedia, Y4mSaysWhenItCannotKeepTheFramesTimes) {
  const auto errors_for = [&](const fs::path& input) {
    return cutwater({"process", input, "-o", results / "a.y4m", "--overwrite", "--device", "cpu"})
        .errors;
  };
  EXPECT_EQ(errors_for(make("even.mkv", "testsrc2=s=64x48:r=30000/1001:d=3")), "");
  EXPECT_THAT(errors_for(make("uneven.mp4", "testsrc2=s=64x48:r=10:d=5,select='lt(t,2)+eq(n,49)'",
                              {"-fps_mode", "vfr"})),
              HasSubstr("its 5.0 s play as 2.1 s"));
}

TEST_F(BadMedia, ScaleRefusesToSquashAPictureThatWouldBeTooTall) {
  const Finished finished = cutwater({"process", make("tall.png", "testsrc=s=16x64:d=0.04"), "-o",
                                      results / "a.png", "--stage", "scale: {width: 8192}"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, HasSubstr("8192x32768, and the limit is 8192x8192"));
  EXPECT_THAT(files_in(results.path()), IsEmpty());
}

TEST_F(BadMedia, HalfAnImageIsKeptAndAnMp4WithoutItsIndexIsNamed) {
  const fs::path image = write_footage(folder / "a.jpg", {.codec = Codec::mjpeg, .frames = 1});
  const fs::path video = write_footage(folder / "a.mp4");
  for (const fs::path& file : {image, video}) fs::resize_file(file, fs::file_size(file) / 2);

  EXPECT_THAT(process(video).errors, AllOf(HasSubstr("truncated"), HasSubstr("moov atom")));
  EXPECT_FALSE(exists(output));
  EXPECT_THAT(process(image).errors, HasSubstr("truncated or corrupt"));
  EXPECT_EQ(levels_in(partial).size(), 1);
}

TEST_F(BadMedia, FramesAfterCorruptionAreKept) {
  std::string bytes = read_file(write_footage(folder / "a.mp4"));
  bytes.replace(bytes.size() / 3, 6000, 6000, '\x55');
  const Finished finished = process(folder.write("a.mp4", bytes));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, HasSubstr("truncated or corrupt (damaged frames"));
  EXPECT_GT(levels_in(partial).size(), 40);
}

TEST_F(BadMedia, AFullDiskLeavesNoFileAndKeepsTheOldOne) {
  const auto disk = PrivateMount::small_disk(results.path(), "32k");
  if (!disk.problem().empty()) GTEST_SKIP() << disk.problem();
  const fs::path input = write_footage(folder / "a.mkv");
  for (const char* name : {"out.mp4", "out.mkv", "out.y4m", "{frame}.png"}) {
    const fs::path old = results.write(name[0] == '{' ? "000001.png" : name, "precious");
    const Finished finished = cutwater({"process", input, "-o", results / name, "--overwrite"});
    EXPECT_EQ(finished.status, 1) << name;
    EXPECT_THAT(finished.errors,
                EndsWith(old.extension().string() + ": No space left on device\n"));
    EXPECT_THAT(files_in(results.path()), ElementsAre(old));
    EXPECT_EQ(read_file(old), "precious");
    fs::remove(old);
  }
}

class Interruption : public testing::TestWithParam<std::pair<int, const char*>> {};

TEST_P(Interruption, LeavesNoFileThatLooksComplete) {
  const auto [signal, name] = GetParam();
  const TempFolder folder;
  const TempFolder results;
  output_of({"mkfifo", folder / "endless"});
  const Subprocess feeder({"ffmpeg", "-y", "-re", "-f", "lavfi", "-i", "testsrc2=s=64x48", "-f",
                           "yuv4mpegpipe", folder / "endless"});
  Subprocess running({CUTWATER_PROGRAM, "process", folder / "endless", "-o", results / name});
  ASSERT_TRUE(wait_until([&] { return !files_in(results.path()).empty(); })) << running.errors();

  running.signal(signal);
  if (signal == SIGKILL) {
    ASSERT_TRUE(running.wait());
    for (const fs::path& left : files_in(results.path())) EXPECT_EQ(left.extension(), ".part");
  } else {
    EXPECT_EQ(running.wait(), 1);
    EXPECT_THAT(running.errors(), HasSubstr("interrupted"));
    EXPECT_THAT(files_in(results.path()), IsEmpty());
  }
}

INSTANTIATE_TEST_SUITE_P(, Interruption,
                         testing::Values(std::pair(SIGINT, "out.mp4"),
                                         std::pair(SIGTERM, "{frame}.png"),
                                         std::pair(SIGKILL, "out.y4m")),
                         [](const auto& run) { return sigabbrev_np(run.param.first); });

}  // namespace
}  // namespace cutwater::test
