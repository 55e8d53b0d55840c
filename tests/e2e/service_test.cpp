#include <regex>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

/// Owns systemd's end of the notification protocol.
class NotifySocket {
 public:
  NotifySocket() {
    sockaddr_un address{.sun_family = AF_UNIX};
    path().copy(address.sun_path, sizeof(address.sun_path) - 1);
    if (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
      throw std::runtime_error("cannot bind " + path());
    }
  }
  ~NotifySocket() { close(socket_); }

  std::string path() const { return folder_ / "notify"; }

  /// Waits for this message, and discards those before it.
  [[nodiscard]] bool receives(std::string_view message) const {
    return wait_until([&] {
      std::array<char, 256> buffer{};
      const auto size = recv(socket_, buffer.data(), buffer.size(), MSG_DONTWAIT);
      return size > 0 && std::string_view(buffer.data(), size) == message;
    });
  }

 private:
  TempFolder folder_;
  int socket_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

TEST(Service, FeedsTheWatchdogWhetherOrNotCamerasAreUp) {
  TestCamera camera;
  const NotifySocket systemd;
  RunningDaemon daemon(
      fmt::format("cameras: {{a: {{source: '{}'}}}}", camera.url()), {},
      {.environment = {"NOTIFY_SOCKET=" + systemd.path(), "WATCHDOG_USEC=1000000"}});
  ASSERT_TRUE(systemd.receives("READY=1"));
  ASSERT_TRUE(systemd.receives("STATUS=1 of 1 cameras up"));
  ASSERT_TRUE(systemd.receives("WATCHDOG=1"));

  camera.stop();
  ASSERT_TRUE(systemd.receives("STATUS=0 of 1 cameras up"));
  ASSERT_TRUE(systemd.receives("WATCHDOG=1"));
  ASSERT_TRUE(systemd.receives("WATCHDOG=1"));

  daemon.process.signal(SIGTERM);
  EXPECT_TRUE(systemd.receives("STOPPING=1"));
  EXPECT_EQ(daemon.process.wait(), 0);
}

/// The unit's lines that start with `key`, which a shell can run too.
std::string unit_script(std::string_view key) {
  std::istringstream unit(read_file(project_file("systemd/cutwater.service")));
  std::string script;
  for (std::string line; std::getline(unit, line);) {
    if (line.starts_with(key)) script += line.substr(key.size()) + '\n';
  }
  return script;
}

TEST(Service, TheUnitMakesTheDeviceFileOfEveryGpu) {
  const TempFolder gpus;
  for (const auto& [bus, minor] : {std::pair{"0000:17:00.0", 2}, {"0000:65:00.0", 0}}) {
    std::filesystem::create_directory(gpus / bus);
    gpus.write(fmt::format("{}/information", bus),
               fmt::format("Model: \t\t NVIDIA H100\nBus Location: \t {}\nDevice Minor: \t {}\n",
                           bus, minor));
  }
  std::string script = unit_script("ExecStartPre=-+");
  script = replaced(script, "/usr/bin/nvidia-modprobe", "/bin/echo");
  script = replaced(script, "/proc/driver/nvidia/gpus/", gpus / "");
  EXPECT_EQ(output_of({"sh", "-ec", script}),
            "--create-nvidia-device-file=255\n-c 2\n-c 0\n"
            "--unified-memory --create-nvidia-device-file=0\n");
}

TEST(Service, TheUnitsReloadWaitsForTheDaemonAndFailsIfItRefuses) {
  const TempFolder runtime;
  const std::string result = "CUTWATER_RELOAD_RESULT=" + (runtime / "result").string();
  RunningDaemon daemon("cameras: {a: {source: a.mp4}}", {}, {.environment = {result}});
  const Launch launch{.environment = {result, fmt::format("MAINPID={}", daemon.process.pid())}};
  const auto reload = [&](const std::string& config) {
    daemon.folder.write("config.yaml", config);
    return run({"sh", "-ec", unit_script("ExecReload=")}, launch).status;
  };
  // Only the daemon can tell that this valid file will not run.
  EXPECT_NE(reload("cameras: {b: {source: a.mp4, device: 'cuda:15'}}"), 0);
  EXPECT_EQ(daemon.metric("cutwater_config_last_reload_successful"), 0);
  EXPECT_EQ(reload("cameras: {b: {source: a.mp4}}"), 0);
  EXPECT_EQ(daemon.metric(R"(cutwater_camera_up{camera="b"})"), 0);
}

TEST(Service, SigtermFinishesRecordingsAndWaitsForNoCamera) {
  const TestCamera camera;
  const SilentListener silent;
  RunningDaemon daemon(fmt::format(R"(
cameras:
  live: {{source: '{}', outputs: [record: {{dir: clips, segment: 1h}}]}}
  silent: {{source: 'rtsp://127.0.0.1:{}/', stall_timeout: 1h}})",
                                   camera.url(), silent.port()));
  const std::string written = R"(cutwater_output_latency_seconds_count{camera="live")";
  ASSERT_TRUE(wait_until([&] { return silent.was_called() && daemon.metric(written) >= 20; }));
  const double before = daemon.metric(written);
  ASSERT_EQ(daemon.stop(), 0);

  const std::filesystem::directory_iterator clips(daemon.folder / "clips");
  EXPECT_GE(decode(clips->path()).size(), before);
}

TEST(Service, GivesLinesAPriorityOnlyWhenTheyGoToTheJournal) {
  const auto log_with = [](const std::string& stream) {
    const TempFolder folder;
    folder.write("done.y4m", "");
    const std::string script = fmt::format(
        R"(JOURNAL_STREAM=$(stat -L -c %d:%i {}) "$0" process a.mp4 -o done.y4m --skip-existing)",
        stream);
    return run({"sh", "-c", script, CUTWATER_PROGRAM}, {.folder = folder.path()}).errors;
  };
  EXPECT_THAT(log_with("/dev/stderr"), testing::StartsWith("<6>skipping"));
  EXPECT_THAT(log_with("/dev/null"), HasSubstr(" info: skipping"));
}

TEST(Service, TheManPageHasEveryOption) {
  const std::string page = replaced(read_file(project_file("packaging/cutwater.1")), "\\-", "-");
  const std::string help = cutwater({"--help"}).output + cutwater({"run", "--help"}).output +
                           cutwater({"process", "--help"}).output;
  const std::regex option("--[a-z-]+");
  const std::vector<std::string> options(
      std::sregex_token_iterator(help.begin(), help.end(), option), {});
  EXPECT_GT(options.size(), 10U);
  for (const std::string& name : options) EXPECT_THAT(page, HasSubstr(name));
}

// tests/operations/try-package installs it.
TEST(Service, ThePackageHasAProgramThatRunsAndNeedsNothingOfCuda) {
  const TempFolder folder;
  const Finished made = run({project_file("packaging/make-deb"), CUTWATER_BUILD_DIR, folder.path()},
                            {}, std::chrono::minutes(8));
  ASSERT_EQ(made.status, 0) << made.errors;
  const auto deb = std::filesystem::directory_iterator(folder.path())->path();
  EXPECT_THAT(output_of({"dpkg-deb", "--field", deb, "Depends"}),
              testing::AllOf(HasSubstr("libavcodec"), testing::Not(HasSubstr("cuda"))));

  output_of({"dpkg-deb", "--extract", deb, folder / "root"});
  const auto program = folder / "root/usr/bin/cutwater";
  EXPECT_THAT(output_of({"readelf", "--dynamic", program}),
              testing::Not(testing::ContainsRegex("libcud|libnv|libnpp|RUNPATH")));
  EXPECT_THAT(output_of({program, "check", folder / "root/etc/cutwater/cutwater.yaml"}),
              HasSubstr("valid"));
  // This loads the packaged person detector.
  const auto redacting =
      folder.write("a.yaml", "cameras: {a: {source: a, stages: [graphcut, redact]}}");
  EXPECT_THAT(output_of({program, "check", redacting}), HasSubstr("valid"));
  EXPECT_FALSE(is_symlink(folder / "root/usr/share/cutwater/people.onnx"));
}

TEST(Service, InstallsAUnitThatSystemdAcceptsAndAProgramThatRuns) {
  const TempFolder prefix;
  output_of({CMAKE_PROGRAM, "--install", CUTWATER_BUILD_DIR, "--component", "Unspecified",
             "--prefix", prefix.path()});

  const auto unit = prefix / "lib/systemd/system/cutwater.service";
  const Finished verified = run({"systemd-analyze", "verify", "--recursive-errors=no", unit});
  EXPECT_EQ(verified.status, 0) << verified.errors;
  EXPECT_THAT(read_file(unit), HasSubstr("ExecStart=" + (prefix / "bin/cutwater run").string()));
  EXPECT_THAT(output_of({prefix / "bin/cutwater", "check",
                         prefix / "share/cutwater/configs/cutwater.yaml"}),
              HasSubstr("valid"));
}

}  // namespace
}  // namespace cutwater::test
