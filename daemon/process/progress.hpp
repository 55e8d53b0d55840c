#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/time.hpp"

namespace cutwater::daemon {

/// One input's progress, on a line of standard error if that is a terminal. For one thread.
class Progress {
 public:
  Progress(std::string input, std::optional<std::int64_t> expected_frames);
  /// Leaves the last figures standing.
  ~Progress();

  void count_frame();

 private:
  void draw();

  std::string input_;
  std::optional<std::int64_t> expected_frames_;
  bool on_terminal_;
  std::int64_t frames_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

}  // namespace cutwater::daemon
