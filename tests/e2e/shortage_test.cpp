#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/base/file.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

TEST(Shortage, AStandardErrorThatNobodyReadsStopsNothing) {
  const TempFolder folder;
  const std::string pipe = folder / "log";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const Descriptor full(open(pipe.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  while (write(full.get(), "x", 1) == 1) {
  }

  TestCamera camera;
  const std::string http = fmt::format("127.0.0.1:{}", free_port());
  Subprocess daemon({"sh", "-c", R"(exec "$@" 2>"$0")", pipe, CUTWATER_PROGRAM, "run", camera.url(),
                     "--http-listen", http, "--rtsp-listen", "127.0.0.1:0"});
  const auto metric = [&](const std::string& name) {
    return sum_of(run({"curl", "-s", "http://" + http + "/metrics"}).output, name);
  };
  ASSERT_TRUE(wait_until([&] { return metric("cutwater_frames_processed_total") >= 10; }));
  camera.stop();
  ASSERT_TRUE(wait_until([&] { return metric("cutwater_camera_up") == 0; }));
  EXPECT_EQ(metric("cutwater_log_messages_dropped_total"), 0);  // They all fit in the queue.
  daemon.signal(SIGTERM);
  EXPECT_EQ(daemon.wait(), 0);
}

TEST(Shortage, TooFewDescriptorsAreRefusedAtTheStart) {
  const TempFolder folder;
  const Finished refused = run({"prlimit", "--nofile=32", CUTWATER_PROGRAM, "run", "--config",
                                folder.write("c.yaml", "cameras: {a: {source: a.mp4}}")});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors,
              HasSubstr("needs at least 50 file descriptors, and may open only 32"));
}

TEST(Shortage, DescriptorsThatRunOutLaterAreNamed) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizers need descriptors of their own to check an object";
#endif
  RunningDaemon daemon("cameras: {a: {source: a.mp4}}");
  const auto in_use = static_cast<rlim_t>(daemon.metric("process_open_fds"));
  const rlimit limit{in_use - 3, in_use - 3};
  ASSERT_EQ(prlimit(daemon.process.pid(), RLIMIT_NOFILE, &limit, nullptr), 0);
  EXPECT_TRUE(wait_until([&] {
    return daemon.process.errors().find("file descriptors are in use") != std::string::npos;
  }));
}

TEST(Shortage, TooLittleMemoryIsNamedWhereverItRunsOut) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves more memory than any limit allows";
#endif
  const TempFolder folder;
  const auto input = folder.write("a.pgm", "P5 64 64 255\n" + std::string(64UL * 64, 'x'));
  int refusals = 0;
  for (int megabytes = 100; megabytes <= 300; megabytes += 40) {
    const Finished finished =
        run({"prlimit", fmt::format("--data={}000000", megabytes), CUTWATER_PROGRAM, "process",
             input, "-o", "null", "--device", "cpu", "--stage", "scale: {width: 8192}", "--stage",
             "graphcut"});
    if (finished.status == 0) continue;
    ++refusals;
    EXPECT_EQ(finished.status, 1) << megabytes;
    EXPECT_THAT(finished.errors, HasSubstr("or LimitAS=")) << megabytes;
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace cutwater::test
