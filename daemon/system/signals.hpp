#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

#include "core/time.hpp"

namespace cutwater::daemon {

/// Makes a closed socket or a file that is too large an error of the write, not the process's end.
void ignore_write_signals();

/// Turns SIGTERM, SIGINT and, unless it is ignored, SIGHUP into a request to stop. Make it before
/// any other thread, so that all inherit its signal mask. Any thread may call it.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();

  std::stop_token token() const { return source_.get_token(); }

 private:
  sigset_t signals_{};
  std::stop_source source_;
  std::thread listener_;
};

/// Ends the process at once, with `status`, if it still exists at `deadline`.
class ExitDeadline {
 public:
  ExitDeadline(Clock::time_point deadline, int status);

 private:
  std::jthread timer_;
};

}  // namespace cutwater::daemon
