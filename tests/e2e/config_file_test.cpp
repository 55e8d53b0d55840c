#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/player.hpp"

namespace cutwater::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ConfigFile : public testing::Test {
 protected:
  Finished check(const std::string& config) const {
    return cutwater({"check", folder.write("c.yaml", config)});
  }

  void expect_refusal(const std::string& config, int line, const std::string& cause) const {
    const Finished finished = check(config);
    EXPECT_EQ(finished.status, 2) << config;
    EXPECT_THAT(finished.errors,
                AllOf(HasSubstr(fmt::format("c.yaml:{}: ", line)), HasSubstr(cause)));
  }

  const TempFolder folder;
};

TEST_F(ConfigFile, RunsAsWindowsSavesItWithAnchorsQuotedNumbersAndAnyLetters) {
  const std::filesystem::path site = folder / "Köln 東京";
  create_directory(site);
  write_footage(site / "entrée.mkv", numbered_footage());
  const std::string config = replaced(R"(x-half: &half {width: "80"}
x-common: &common
  source: entrée.mkv
  loop: "true"
  stages: [sobel]
cameras:
  lobby:
    <<: *common
    stages:
      - scale: *half
    outputs:
      - record: {dir: vidéo/ロビー}  # ünïcode
)",
                                      "\n", "\r\n");
  RunningDaemon daemon(Command{"--config", folder.write(site / "配置.yaml", "\ufeff" + config)});
  ASSERT_TRUE(wait_until([&] { return !files_in(site / "vidéo/ロビー").empty(); }));
  ASSERT_EQ(daemon.stop(), 0);
  const auto recording = files_in(site / "vidéo/ロビー").front();
  EXPECT_EQ(stream_of(recording, "width,height"), "80,60");
  EXPECT_GE(levels_in(recording).at(0), level_of(0) - 1);
}

TEST_F(ConfigFile, WhatIsAmbiguousIsRefusedWithItsLine) {
  const std::string start = "cameras:\r\n  a:\r\n    source: a.mp4\r\n";
  expect_refusal(start + "\tloop: true", 4, "indented with a tab");
  expect_refusal(start + "    source: b.mp4", 4,
                 "duplicate key \"source\", already written on line 3");
  expect_refusal(start + "    password: \u201csesame\u201d", 4, "curly quotes");
  expect_refusal(start + "    outputs: [record: {dir: ~/video}]", 4, "only a shell knows ~");
  expect_refusal("```yaml\n" + start + "```", 1, "Markdown");
  expect_refusal("cameras:\n  a:\n    source: rtsp://u:p@ss #1@127.0.0.1/a", 3, "needs 'quotes'");
}

TEST_F(ConfigFile, ADefaultIsCheckedEvenIfEveryCameraReplacesIt) {
  const std::string cameras =
      "cameras: {a: {source: 'rtsp://127.0.0.1/a', user: u, password: p, max_fps: 5, device: cpu, "
      "stages: [], zones: {}, outputs: []}}\ndefaults:\n  ";
  for (const char* bad :
       {"source: 'ftp://127.0.0.1/a'", "max_fps: fast", "password_file: missing", "device: gpu",
        "stages: [medain]", "zones: {door: {min_area: 2}}", "outputs: [record]"}) {
    expect_refusal(cameras + bad, 3, "");
  }
  // These need something that each camera may bring.
  for (const char* good : {"password: p", "zones: {door: {}}", "outputs: [rtsp: {view: mask}]"}) {
    EXPECT_EQ(check(cameras + good).errors, "") << good;
  }
}

TEST_F(ConfigFile, NamesThatCouldEscapeAPathATopicOrALabelAreRefused) {
  const auto with = [](const std::string& camera, const std::string& zone,
                       const std::string& output) {
    return fmt::format(
        R"(cameras: {{"{}": {{source: a.mp4, stages: [graphcut], zones: {{"{}": {{}}}}, )"
        R"(outputs: [record: {{dir: ., name: "{}"}}]}}}})",
        camera, zone, output);
  };
  EXPECT_EQ(check(with("Gate-2.b", "7", std::string(64, 'x'))).errors, "");
  for (const std::string name : {"..", "a/b", "a#", "+", "$SYS", R"(a\"b)", R"(a\nb)", R"(a\\b)",
                                 "a b", "-a", "<b>", "%2e", "é"}) {
    expect_refusal(with(name, "z", "o"), 1, "must be a name");
  }
  expect_refusal(with(std::string(65, 'x'), "z", "o"), 1, "up to 64");
  for (const std::string name : {"../a", "#", R"(a\")"}) {
    expect_refusal(with("c", name, "o"), 1, "must be a name");
    expect_refusal(with("c", "z", name), 1, "must be a name");
  }
}

}  // namespace
}  // namespace cutwater::test
