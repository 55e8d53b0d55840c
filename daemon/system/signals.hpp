#pragma once

#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

#include "core/base/time.hpp"

namespace cutwater::daemon {

/// Makes a closed socket or a file that is too large an error of the write, not the process's end.
void ignore_write_signals();

/// Turns SIGTERM and SIGINT into a request to stop. Make it before any other thread, so that all
/// inherit its signal mask. Any thread may call it.
class StopSignals {
 public:
  /// What SIGHUP asks for. Under `nohup` it never stops the program.
  enum class Hangup { stop, reload };

  explicit StopSignals(Hangup hangup = Hangup::stop);
  ~StopSignals();

  std::stop_token token() const { return source_.get_token(); }
  /// Whether a reload was asked for since the last call.
  bool take_reload() { return reload_.exchange(false); }

 private:
  sigset_t signals_{};
  std::stop_source source_;
  std::atomic<bool> reload_ = false;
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
