#include "daemon/run/processors.hpp"

#include <latch>

#include <gtest/gtest.h>

#include "tests/support/wait.hpp"

namespace cutwater::daemon {
namespace {

/// Holds the worker that brings it a result.
struct StuckSink final : ResultSink {
  Wanted wanted() const override { return {}; }
  void on_result(const Result& /*result*/) override { released.wait(); }
  void on_dropped(DropReason /*reason*/) override {}
  void on_error(std::string_view /*message*/) override {}
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  std::latch released{1};
};

TEST(Processors, AStuckWorkerIsNoProgressButAnIdleOneIs) {
  constexpr std::chrono::milliseconds limit(50);
  Processors processors;
  StuckSink sink;
  BufferPool pool;
  const auto channel = processors.on(std::nullopt).processor->open({}, WhenFull::wait, sink);
  EXPECT_TRUE(processors.make_progress(limit));

  channel->submit({.picture = Picture{}.blank_like(pool, {2, 2})});
  EXPECT_TRUE(test::wait_until([&] { return !processors.make_progress(limit); }));
  sink.released.count_down();
  EXPECT_TRUE(test::wait_until([&] { return processors.make_progress(limit); }));
}

}  // namespace
}  // namespace cutwater::daemon
