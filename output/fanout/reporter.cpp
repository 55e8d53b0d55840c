#include "output/fanout/reporter.hpp"

#include <utility>

namespace cutwater::output {
namespace {

/// A failure that comes and goes must not fill the log. One that stays is logged after the pause.
constexpr std::chrono::seconds pause_between_failures{30};

}  // namespace

Duration FailureLog::failed(const std::exception& error) {
  std::unique_lock lock(mutex_);
  const auto now = Clock::now();
  if (error_.empty()) failing_since_ = now;
  error_ = error.what();
  const bool is_news = error_ != logged_error_ && now >= quiet_until_;
  if (is_news) {
    logged_error_ = error_;
    quiet_until_ = now + pause_between_failures;
  }
  const Duration wait = dynamic_cast<const LoginRefused*>(&error) != nullptr
                            ? backoff_.after_denial(now - failing_since_)
                            : backoff_.after_failure(now - failing_since_);
  lock.unlock();
  if (is_news) log::error("{}: {}", subject_, error.what());
  return wait;
}

void FailureLog::recovered() {
  {
    const std::lock_guard lock(mutex_);
    error_.clear();
    if (std::exchange(logged_error_, {}).empty()) return;
  }
  log::info("{}: working again", subject_);
}

void FailureLog::warn(std::string_view problem) {
  if (!error().empty()) return;
  warnings_.write(log::Level::warning, fmt::format("{}: {}", subject_, problem));
}

std::string FailureLog::error() const {
  const std::lock_guard lock(mutex_);
  return error_;
}

OutputReporter::OutputReporter(const std::string& camera, std::string output,
                               OutputObserver& observer)
    : output_(std::move(output)),
      log_(fmt::format("camera {}, output {}", camera, output_)),
      observer_(&observer) {}

void OutputReporter::sent(const Packet& packet) {
  const std::lock_guard lock(mutex_);
  if (observer_ && packet.track == Track::video && !packet.no_signal) {
    observer_->on_output_latency(output_, Clock::now() - packet.arrived);
  }
}

void OutputReporter::dropped() {
  const std::lock_guard lock(mutex_);
  if (observer_) observer_->on_output_dropped(output_);
}

Duration OutputReporter::failed(const std::exception& error) {
  const Duration wait = log_.failed(error);
  const std::lock_guard lock(mutex_);
  if (observer_) observer_->on_output_error(output_, error.what());
  return wait;
}

void OutputReporter::disconnect() {
  const std::lock_guard lock(mutex_);
  observer_ = nullptr;
}

}  // namespace cutwater::output
