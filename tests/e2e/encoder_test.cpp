// The encoder's settings and several inputs at once, through `process`.

#include <fstream>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/player.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class ProcessEncoder : public testing::Test {
 protected:
  Finished process(Command arguments) const {
    arguments.insert(arguments.begin(), {"process", "--overwrite"});
    return cutwater(arguments, {.folder = folder.path()});
  }

  fs::path encode(const std::string& encoder, Command flags) const {
    flags.insert(flags.end(), {"a.mkv", "-o", "out.mp4", "--encoder", encoder});
    const Finished finished = process(flags);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return folder / "out.mp4";
  }

  static std::vector<int> keyframes_of(const fs::path& file) {
    std::istringstream flags(output_of(
        {"ffprobe", "-v", "error", "-show_entries", "packet=flags", "-of", "csv=p=0", file}));
    std::vector<int> keyframes;
    std::string line;
    for (int frame = 0; flags >> line; ++frame) {
      if (line.starts_with('K')) keyframes.push_back(frame);
    }
    return keyframes;
  }

  const TempFolder folder;
  const fs::path clip = write_footage(folder / "a.mkv", {.size = {160, 96}, .frames = 100});
};

TEST_F(ProcessEncoder, BuiltinWritesEveryFrameWithAKeyframeEveryTwoSeconds) {
  const fs::path file = encode("builtin", {});
  EXPECT_EQ(stream_of(file, "profile,width,height,duration"),
            "Constrained Baseline,160,96,4.000000");
  EXPECT_EQ(levels_in(file).size(), 100);
  EXPECT_THAT(keyframes_of(file), testing::ElementsAre(0, 50));
}

TEST_F(ProcessEncoder, BothEncodersFollowTheFlags) {
  for (const std::string encoder : {"builtin", "software"}) {
    const auto fine = file_size(encode(encoder, {"--qp", "0"}));
    EXPECT_THAT(stream_of(folder / "out.mp4", "profile"), testing::Not(HasSubstr("4:4:4")));
    const fs::path coarse = encode(encoder, {"--qp", "40", "--keyframe-interval", "1200ms"});
    EXPECT_LT(4 * file_size(coarse), fine) << encoder;
    EXPECT_THAT(keyframes_of(coarse), testing::ElementsAre(0, 30, 60, 90)) << encoder;
    EXPECT_NEAR(8.0 * file_size(encode(encoder, {"--bitrate", "200k"})) / 4, 200e3, 50e3)
        << encoder;
  }
}

TEST_F(ProcessEncoder, RefusesFlagsThatCannotApply) {
  const std::vector<std::pair<Command, std::string>> cases{
      {{"-o", "out.mp4", "--qp", "52"}, "51"},
      {{"-o", "out.mp4", "--qp", "20", "--bitrate", "1M"}, "cannot go with a bitrate"},
      {{"-o", "out.mp4", "--encoder", "x265"}, "builtin"},
      {{"-o", "out.y4m", "--encoder", "builtin"}, "only to .mp4 and .mkv"},
      {{"-o", "out.mp4", "--jobs", "0"}, "--jobs"}};
  for (auto [arguments, cause] : cases) {
    arguments.emplace_back("a.mkv");
    const Finished finished = process(arguments);
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.errors, HasSubstr(cause));
  }
}

TEST_F(ProcessEncoder, DirTellsInputsOfOneNameApart) {
  for (const char* dir : {"door", "yard"}) {
    create_directory(folder / dir);
    copy_file(clip, folder / dir / "a.mkv");
  }
  ASSERT_EQ(process({"door/a.mkv", "./yard/a.mkv", "-o", "out/{dir}-{name}.mp4"}).status, 0);
  EXPECT_THAT(files_in(folder / "out"),
              testing::ElementsAre(folder / "out/door-a.mp4", folder / "out/yard-a.mp4"));
}

TEST_F(ProcessEncoder, InputsComeOutTheSameTogetherAsOneAfterAnother) {
  write_footage(folder / "b.mkv", {.size = {96, 64}, .frames = 70});
  write_footage(folder / "c.mkv", {.size = {128, 96}, .frames = 80});
  for (const std::string jobs : {"1", "3"}) {
    const Finished finished = process(
        {"a.mkv", "b.mkv", "c.mkv", "-o", jobs + "/{name}.mp4", "--stage", "graphcut", "--stage",
         "redact: {find_people: false}", "--encoder", "builtin", "--jobs", jobs});
    ASSERT_EQ(finished.status, 0) << finished.errors;
  }
  for (const char* name : {"a.mp4", "b.mp4", "c.mp4"}) {
    EXPECT_EQ(read_file(folder / "3" / name), read_file(folder / "1" / name)) << name;
  }
}

TEST_F(ProcessEncoder, AnInputThatIsHeldUpDoesNotHoldUpTheNext) {
  ASSERT_EQ(mkfifo((folder / "slow").c_str(), 0600), 0);
  const std::jthread feeder([&] {
    EXPECT_TRUE(wait_until([&] { return exists(folder / "out/a.mp4"); }));
    std::ofstream(folder / "slow") << read_file(clip);
  });
  const Finished finished =
      process({"slow", "a.mkv", "-o", "out/{name}.mp4", "--encoder", "builtin"});
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_EQ(read_file(folder / "out/slow.mp4"), read_file(folder / "out/a.mp4"));
}

}  // namespace
}  // namespace cutwater::test
