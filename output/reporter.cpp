#include "output/reporter.hpp"

#include <utility>

namespace cutwater::output {

void FailureLog::failed(std::string_view message) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(error_, message) == message) return;
  }
  failures_.write(log::Level::error, fmt::format("{}: {}", subject_, message));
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

void Reporter::failed(std::string_view message) {
  log_.failed(message);
  const std::lock_guard lock(mutex_);
  if (observer_) observer_->on_output_error(output_, message);
}

void Reporter::disconnect() {
  const std::lock_guard lock(mutex_);
  observer_ = nullptr;
}

}  // namespace cutwater::output
