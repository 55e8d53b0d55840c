// `process --events` and `--objects`.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/clip.hpp"

namespace cutwater::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::vector<json> parse_lines(const std::string& text) {
  std::vector<json> parsed;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) parsed.push_back(json::parse(line));
  return parsed;
}

class ProcessAnalysis : public testing::Test {
 protected:
  Finished process(Command arguments) const {
    arguments.insert(arguments.begin(), "process");
    return cutwater(arguments, {.folder = folder.path()});
  }

  Finished as_lobby(Command arguments) const {
    arguments.insert(arguments.end(), {"--config", "config.yaml", "--camera", "lobby"});
    return process(arguments);
  }

  TempFolder folder;
  // Six seconds, with something white in the right half from 1 s to 2.5 s, and again from 5 s.
  const std::filesystem::path input = write_footage(
      folder / "a.mp4",
      {.size = {160, 120},
       .frame_rate = 10,
       .frames = 60,
       .source = "color=black:s=160x120:r=10,"
                 "drawbox=100:40:20:20:white:fill:enable='between(n,10,24)+gte(n,50)'"});
  const std::filesystem::path config = folder.write("config.yaml", R"(
cameras:
  lobby:
    source: rtsp://127.0.0.1:1/unused
    stages: [graphcut: {model: threshold, level: 128, smoothness: 0}, objects]
    zones:
      window: {polygon: [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}
      door: {polygon: [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]}
)");
};

TEST_F(ProcessAnalysis, WritesACamerasEventsAndEachFramesObjects) {
  const Finished finished = as_lobby({"a.mp4", "--events", "-", "--objects", "objects.jsonl"});
  ASSERT_EQ(finished.status, 0) << finished.errors;
  std::vector<std::string> events;
  for (const json& event : parse_lines(finished.output)) {
    EXPECT_FALSE(event.contains("time"));
    events.push_back(json::array({event["offset"], event["type"], event["zone"]}).dump());
  }
  EXPECT_THAT(events, testing::ElementsAre(
                          R"([1.3,"motion_start","door"])", R"([4.4,"motion_end","door"])",
                          R"([5.3,"motion_start","door"])", R"([5.9,"motion_end","door"])"));

  const auto frames = parse_lines(read_file(folder / "objects.jsonl"));
  ASSERT_EQ(frames.size(), 60U);
  EXPECT_EQ(frames[0], json::parse(R"({"offset":0,"frame":1,"trusted":true,"objects":[]})"));
  EXPECT_EQ(frames[24]["objects"],
            json::parse(R"([{"id":1,"box":[0.625,0.33333,0.75,0.5],"area":0.02083333}])"));
  EXPECT_EQ(frames[59]["objects"].at(0)["id"], 2);
}

TEST_F(ProcessAnalysis, TheDocumentedPythonProgramReadsTheObjects) {
  ASSERT_EQ(as_lobby({"a.mp4", "--objects", "objects.jsonl"}).status, 0);
  const std::string page = read_file(project_file("docs/objects.md"));
  const std::size_t begin = page.find("import json");
  const Finished python =
      run({"python3", "-c", page.substr(begin, page.find("```", begin) - begin)},
          {.folder = folder.path()});
  EXPECT_EQ(python.output, "1: 1.0 s to 2.4 s, moved 0.00\n") << python.errors;
}

TEST_F(ProcessAnalysis, SeveralInputsShareAFileOrHaveOneEach) {
  copy_file(input, folder / "b.mp4");
  const Command both{"a.mp4", "b.mp4", "--events", "all.jsonl", "--objects", "{name}.jsonl"};
  ASSERT_EQ(as_lobby(both).status, 0);
  const auto events = parse_lines(read_file(folder / "all.jsonl"));
  ASSERT_EQ(events.size(), 8U);
  EXPECT_EQ(events[3]["input"], "a.mp4");
  EXPECT_EQ(events[4]["input"], "b.mp4");
  EXPECT_EQ(events[4]["offset"], 1.3);
  EXPECT_EQ(parse_lines(read_file(folder / "b.jsonl")).size(), 60U);
  EXPECT_THAT(as_lobby(both).errors, HasSubstr("exists"));
}

TEST_F(ProcessAnalysis, ContinuousInputsCarryAMotionAndAnObjectOver) {
  // It starts with the visitor whom a.mp4 ends with, for one second.
  write_footage(folder / "b.mp4", {.size = {160, 120},
                                   .frame_rate = 10,
                                   .frames = 40,
                                   .source = "color=black:s=160x120:r=10,"
                                             "drawbox=100:40:20:20:white:fill:enable='lt(n,10)'"});
  const Finished finished = as_lobby({"a.mp4", "b.mp4", "--continuous", "--events", "{name}.events",
                                      "--objects", "{name}.objects"});
  ASSERT_EQ(finished.status, 0) << finished.errors;
  const json start = parse_lines(read_file(folder / "a.events")).back();
  const auto rest = parse_lines(read_file(folder / "b.events"));
  EXPECT_EQ(start["type"], "motion_start");
  ASSERT_EQ(rest.size(), 1U);
  EXPECT_EQ(rest[0]["id"], start["id"]);
  EXPECT_EQ(rest[0]["offset"], 2.9);
  const json first = parse_lines(read_file(folder / "b.objects")).at(0);
  EXPECT_EQ(first["offset"], 0);
  EXPECT_EQ(first["objects"].at(0)["id"], 2);
}

TEST_F(ProcessAnalysis, EventsOfADamagedInputArePartialAndOnlyItIsTriedAgain) {
  const std::string whole = read_file(write_footage(
      folder / "b.mkv", {.size = {160, 120}, .frames = 60, .source = "testsrc2=s=160x120"}));
  folder.write("b.mkv", whole.substr(0, whole.size() / 2));
  const Command each{"a.mp4", "b.mkv", "--events", "{name}.jsonl", "--skip-existing"};
  EXPECT_EQ(as_lobby(each).status, 1);
  EXPECT_THAT(read_file(folder / "b.partial.jsonl"), HasSubstr("motion_end"));
  EXPECT_FALSE(exists(folder / "b.jsonl"));

  const std::string finished = read_file(folder / "a.jsonl");
  folder.write("b.mkv", whole);
  const Finished again = as_lobby(each);
  EXPECT_EQ(again.status, 0) << again.errors;
  EXPECT_THAT(again.errors, HasSubstr("skipping a.mp4"));
  EXPECT_EQ(read_file(folder / "a.jsonl"), finished);
  EXPECT_TRUE(exists(folder / "b.jsonl"));
}

TEST_F(ProcessAnalysis, ASharedFileThatLacksAnInputIsNotTakenForFinished) {
  folder.write("b.mp4", "not a video");
  EXPECT_EQ(as_lobby({"b.mp4", "a.mp4", "--events", "all.jsonl"}).status, 1);
  EXPECT_EQ(parse_lines(read_file(folder / "all.partial.jsonl")).size(), 4U);
  EXPECT_FALSE(exists(folder / "all.jsonl"));
  EXPECT_THAT(as_lobby({"b.mp4", "a.mp4", "--events", "all.jsonl", "--skip-existing"}).errors,
              HasSubstr("need {name}"));
}

TEST_F(ProcessAnalysis, SaysWhatIsMissingAndNeverOverwritesAnInput) {
  for (const auto& [arguments, cause] : std::map<Command, std::string>{
           {{"--events", "e.jsonl"}, "--events needs"},
           {{"--objects", "o.jsonl", "--stage", "graphcut"}, "--objects needs"},
           {{"--events", "a.mp4", "--stage", "graphcut", "--overwrite"}, "input"},
           {{"--events", "-", "-o", "-", "--stage", "graphcut"}, "both"},
           {{"--events", "-", "--config", "config.yaml", "--camera", "loby"},
            "did you mean \"lobby\""}}) {
    Command command{"a.mp4"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Finished finished = process(command);
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace cutwater::test
