#include "output/reporter.hpp"

#include <utility>

namespace cutwater::output {

Duration FailureLog::failed(const std::exception& error) {
  std::unique_lock lock(mutex_);
  const auto now = Clock::now();
  if (error_.empty()) failing_since_ = now;
  const bool is_new = std::exchange(error_, error.what()) != error.what();
  const Duration wait = dynamic_cast<const LoginRefused*>(&error) != nullptr
                            ? backoff_.after_denial(now - failing_since_)
                            : backoff_.after_failure(now - failing_since_);
  lock.unlock();
  if (is_new) failures_.write(log::Level::error, fmt::format("{}: {}", subject_, error.what()));
  return wait;
}

void FailureLog::recovered() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(error_, {}).empty()) return;
  }
  recoveries_.write(log::Level::info, fmt::format("{}: working again", subject_));
}

std::string FailureLog::error() const {
  const std::lock_guard lock(mutex_);
  return error_;
}

Reporter::Reporter(const std::string& camera, std::string output, OutputObserver& observer)
    : output_(std::move(output)),
      log_(fmt::format("camera {}, output {}", camera, output_)),
      observer_(&observer) {}

void Reporter::sent(const Packet& packet) {
  const std::lock_guard lock(mutex_);
  if (observer_ && !packet.no_signal) {
    observer_->on_output_latency(output_, Clock::now() - packet.arrived);
  }
}

void Reporter::dropped() {
  const std::lock_guard lock(mutex_);
  if (observer_) observer_->on_output_dropped(output_);
}

Duration Reporter::failed(const std::exception& error) {
  const Duration wait = log_.failed(error);
  const std::lock_guard lock(mutex_);
  if (observer_) observer_->on_output_error(output_, error.what());
  return wait;
}

void Reporter::disconnect() {
  const std::lock_guard lock(mutex_);
  observer_ = nullptr;
}

}  // namespace cutwater::output
