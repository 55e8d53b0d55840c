#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "gpu/engine/program.hpp"
#include "gpu/runtime/handles.hpp"

namespace cutwater::gpu {

/// Times the intervals of work on one stream with CUDA events, which it reuses from batch to batch.
class StageTimer {
 public:
  explicit StageTimer(const Stream& stream) : stream_(stream) {}

  /// Forgets the last batch. The next mark starts the clock.
  void clear() { intervals_.clear(); }
  /// Says that what was queued since the last mark is this stage of these programs, if any.
  void mark(std::string_view stage = {}, std::span<Program* const> programs = {});
  /// Waits for the last mark, and adds each interval's time to its programs.
  void finish();

 private:
  struct Interval {
    std::string_view stage;
    std::vector<Program*> programs;
  };

  const Stream& stream_;
  std::vector<CudaEvent> events_;  ///< Event i ends interval i.
  std::vector<Interval> intervals_;
};

}  // namespace cutwater::gpu
