// Outputs that start and stop while their camera runs.

#include <latch>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/settings/setting.hpp"
#include "tests/output/rig.hpp"
#include "tests/support/player.hpp"

namespace cutwater::test {
namespace {

using namespace output;

/// Holds the encoder's thread at its first frame, so that the others queue up.
struct SlowEncoder final : OutputObserver {
  void on_output_latency(std::string_view output, Duration /*latency*/) override {
    if (output == "old") ++written;
  }
  void on_encode_time(Duration /*duration*/) override { released.wait(); }
  void on_output_dropped(std::string_view /*output*/) override {}
  void on_output_error(std::string_view /*output*/, std::string_view /*message*/) override {}

  std::latch released{1};
  std::atomic<int> written = 0;
};

TEST(ChangingOutputs, OneThatJoinsAnEncoderGetsNothingThatWasQueuedBefore) {
  const TempFolder folder;
  const auto both = OutputsReader().read(
      Setting::parse(
          fmt::format(
              "[record: {{name: old, dir: '{0}/old'}}, record: {{name: new, dir: '{0}/new'}}]",
              folder.path().string()),
          "test"),
      {"lobby"});
  SlowEncoder observer;
  {
    CameraOutputs outputs("lobby", {both[0]}, {}, nullptr, observer);
    for (int i = 0; i < 10; ++i) {
      if (i == 7) outputs.start(both, nullptr);
      outputs.on_result(result_of(OutputRig::numbered(i), i));
    }
    observer.released.count_down();
    ASSERT_TRUE(wait_until([&] { return observer.written == 10; }));
  }
  EXPECT_EQ(levels_in(files_in(folder / "old").at(0)).size(), 10U);
  EXPECT_THAT(levels_in(files_in(folder / "new").at(0)),
              testing::Each(testing::Ge(level_of(7) - 1)));
}

}  // namespace
}  // namespace cutwater::test
