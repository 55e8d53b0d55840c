#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

void expect_failure(const Command& arguments, int status, const std::string& message) {
  const Finished finished = cutwater(arguments);
  EXPECT_EQ(finished.status, status) << message;
  EXPECT_THAT(finished.errors, AllOf(HasSubstr(message), Not(HasSubstr("sesame"))));
  EXPECT_EQ(finished.output, "");
}

TEST(CommandLine, PrintsHelpAndVersion) {
  EXPECT_THAT(output_of({CUTWATER_PROGRAM, "--version"}), ContainsRegex("^cutwater [0-9.]+\n$"));
  EXPECT_THAT(output_of({CUTWATER_PROGRAM, "--help"}), HasSubstr("devices"));
  EXPECT_THAT(output_of({CUTWATER_PROGRAM, "process", "--help"}), HasSubstr("--skip-existing"));
}

TEST(CommandLine, RefusesBadArguments) {
  expect_failure({}, 2, "a command is required");
  expect_failure({"proces"}, 2, "did you mean \"process\"?");
  expect_failure({"help"}, 2, "did you mean \"--help\"?");
  expect_failure({"rtsp://a:sesame@127.0.0.1/"}, 2, "unknown command");
  expect_failure({"run"}, 2, "SOURCE or --config");
  expect_failure({"run", "a.mp4", "rtsp://a:sesame@127.0.0.1/"}, 2, "unexpected argument");
  expect_failure({"run", "--confg", "a.yaml"}, 2, "did you mean \"--config\"?");
  expect_failure({"run", "--config", "a.yaml", "--stage", "sobel"}, 2, "excludes");
  expect_failure({"run", "a.mp4", "--device", "gpu"}, 2, "a GPU is written cuda");
  expect_failure({"run", "a.mp4", "--device", "cdua"}, 2, "auto, cpu, cuda, cuda:N");
  expect_failure({"run", "a.mp4", "--http-listen", "0.0.0.0:9780"}, 2, "auth: none");
  expect_failure({"run", "a.mp4", "--stage", "sobel", "--stage", "median: {size: 4}"}, 2,
                 "--stage 2: size: must be an odd number from 1 to 31");
  expect_failure({"process", "a.mp4", "-o", "null", "--view", "mask"}, 2, "graphcut");
}

TEST(CommandLine, RefusesABadConfigWithFileAndLine) {
  const TempFolder folder;
  const std::pair<const char*, const char*> cases[] = {
      {"    transprot: tcp", "unknown key \"transprot\"; did you mean \"transport\"? Allowed: "},
      {"    transport:", "transport: the value is empty"},
      {"    stages: [medain]", "did you mean \"median\"?"},
      {"    stages: [median: {size: 4}]", "size: must be an odd number from 1 to 31"},
      {"    stages: [convolve: {kernel: [[1, 2, 1], [1], [1, 2, 1]]}]", "kernel: "},
      {"  a: {source: b.mp4}", "duplicate key \"a\", already written on line 2"}};
  for (const auto& [line, message] : cases) {
    const auto file =
        folder.write("c.yaml", fmt::format("cameras:\n  a:\n    source: a.mp4\n{}", line));
    expect_failure({"check", file}, 2, message);
    expect_failure({"run", "--config", file}, 2, file.string() + ":4: ");
  }
  expect_failure({"check", folder / "none.yaml"}, 2, "none.yaml: No such file or directory");
}

TEST(CommandLine, NamesAMissingSourceOrGpu) {
  expect_failure({"run", "/no/such.mp4"}, 1, "/no/such.mp4: no such file");
  expect_failure({"run", "lobby.yaml"}, 2, "--config lobby.yaml");
  expect_failure({"probe", "/no/such.mp4"}, 1, "/no/such.mp4");
  expect_failure({"process", "a.mp4", "-o", "null", "--device", "cuda:999"}, 1, "GPU");
}

TEST(CommandLine, NamesAPortInUse) {
  const RunningDaemon first(std::string("cameras: {a: {source: a.mp4}}"));
  const auto second = [&](int http, int rtsp) {
    return Command{"run",
                   "--config",
                   first.folder / "config.yaml",
                   "--http-listen",
                   fmt::format("127.0.0.1:{}", http),
                   "--rtsp-listen",
                   fmt::format("127.0.0.1:{}", rtsp)};
  };
  expect_failure(second(first.http_port, 0), 1,
                 fmt::format("127.0.0.1:{}: Address already in use", first.http_port));
  expect_failure(second(0, first.rtsp_port), 1,
                 fmt::format("RTSP on 127.0.0.1:{}: Address already in use; change rtsp.listen",
                             first.rtsp_port));
}

TEST(CommandLine, ProbesACamera) {
  const TestCamera camera(Clip::make(), {.user = "admin", .password = "sesame"});
  EXPECT_THAT(
      output_of({CUTWATER_PROGRAM, "probe", replaced(camera.url(), "//", "//admin:sesame@")}),
      AllOf(HasSubstr("h264"), HasSubstr("320x240"), HasSubstr("25 fps")));
  expect_failure({"probe", replaced(camera.url(), "//", "//admin:sesame2@")}, 1, "password");
}

TEST(CommandLine, ListsDevices) {
  EXPECT_THAT(output_of({CUTWATER_PROGRAM, "devices"}),
              AllOf(ContainsRegex("decode h264 +software +ok"), ContainsRegex("x264 +ok")));
}

}  // namespace
}  // namespace cutwater::test
