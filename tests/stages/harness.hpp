#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "pipeline/processor.hpp"
#include "tests/stages/pictures.hpp"

namespace cutwater::test {

enum class Backend { cpu, cuda };

/// What came out of the stages for one frame, in host memory.
struct Outcome {
  Picture picture;
  std::optional<OwnedPlane> mask;
  std::optional<Findings> findings;
  std::vector<Solve> solves;
};

/// Samples may be `tolerance` off; masks may not.
void expect_same(const Outcome& actual, const Outcome& expected, int tolerance = 0);

/// Keeps every result of one camera, and fails the test if a frame is dropped.
class Collector : public ResultSink {
 public:
  Wanted wanted() const override;
  /// A stand-in for the person detector, which finds nobody.
  StepServices services() const override;
  void on_result(const Result& result) override;
  void on_dropped(DropReason /*reason*/) override { ADD_FAILURE() << "a frame was dropped"; }
  void on_error(std::string_view message) override { ADD_FAILURE() << message; }
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  std::vector<Outcome> outcomes;
};

/// A plain, slow statement of what some stages should make of a picture.
using Reference = std::function<Outcome(const Picture&)>;

/// Reads a YAML list such as "[sobel, median: {size: 5}]".
Stages stages_from(const std::string& yaml);

/// The processor that all tests share. Asking for CUDA's needs a GPU.
Processor& processor_of(Backend backend);

/// Runs stages through a real processor of each back end. Without a GPU, the CUDA half of a suite
/// reports itself as skipped. Declare a suite with CUTWATER_STAGE_SUITE.
class StageTest : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;

  /// The frames as one camera's stream.
  static std::vector<Outcome> run(const Stages& stages, const std::vector<Frame>& frames,
                                  Backend backend = GetParam());
  static Outcome run(const std::string& yaml, const Picture& picture);

  /// Checks the stages against `reference` on random and extreme pictures from 1x1 up to
  /// `largest`, with odd sizes and padded strides. Samples may be `tolerance` off; masks may not.
  /// They come as one stream, so steps meet changes of size.
  /// On the GPU, the result must also equal the CPU's byte for byte, or within 1 after a stage
  /// that works in floating point.
  static void check(const std::string& yaml, const Reference& reference, int tolerance = 0,
                    Size largest = {331, 203});
};

/// Pass it as `largest` for a few settings of each stage.
inline constexpr Size uhd{3840, 2160};

std::string backend_name(const testing::TestParamInfo<Backend>& info);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define CUTWATER_STAGE_SUITE(Suite)                                                              \
  class Suite : public ::cutwater::test::StageTest {};                                           \
  INSTANTIATE_TEST_SUITE_P(                                                                      \
      , Suite, testing::Values(::cutwater::test::Backend::cpu, ::cutwater::test::Backend::cuda), \
      ::cutwater::test::backend_name)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cutwater::test
