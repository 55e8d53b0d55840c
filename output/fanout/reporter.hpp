#pragma once

#include <mutex>
#include <string>

#include "core/base/backoff.hpp"
#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "media/packet.hpp"
#include "output/observer.hpp"

namespace cutwater::output {

/// A server refused the login. It is retried slowly, so that the account is not locked.
class LoginRefused : public Error {
 public:
  using Error::Error;
};

/// Logs a lasting failure once, and its end, and paces the retries. Any thread may call it.
class FailureLog {
 public:
  /// `subject` starts each message.
  explicit FailureLog(std::string subject) : subject_(std::move(subject)) {}

  /// Returns how long to wait before trying again.
  Duration failed(const std::exception& error);
  void recovered();
  /// Logs a problem that is not a failure, at a limited rate.
  void warn(std::string_view problem);
  /// Empty while all is well.
  std::string error() const;

 private:
  const std::string subject_;
  mutable std::mutex mutex_;
  std::string error_;
  Clock::time_point failing_since_;
  Backoff backoff_;
  std::string logged_error_;  ///< The last one logged, until the recovery is logged.
  Clock::time_point quiet_until_;
  log::Throttle warnings_;
};

/// Reports how one output fares, to the log and to the observer. Any thread may call it.
class OutputReporter {
 public:
  OutputReporter(const std::string& camera, std::string output, OutputObserver& observer);

  const std::string& output() const { return output_; }
  std::string error() const { return log_.error(); }

  void sent(const Packet& packet);
  void dropped();
  /// The destination is so slow that its queue has been given up.
  void fell_behind() { log_.warn("frames are dropped, since its disk or server is too slow"); }
  /// Returns how long to wait before trying again.
  Duration failed(const std::exception& error);
  void recovered() { log_.recovered(); }

  /// Ends all calls to the observer, since a stuck writer thread may outlive it.
  void disconnect();

 private:
  const std::string output_;
  FailureLog log_;
  std::mutex mutex_;
  OutputObserver* observer_;
};

}  // namespace cutwater::output
