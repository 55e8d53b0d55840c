#include "daemon/run/reload_status.hpp"

#include "core/base/log.hpp"

namespace cutwater::daemon {
namespace {

constexpr Metric reloads{"cutwater_config_reloads_total", "Attempts to reload the config."};
constexpr Metric last_successful{"cutwater_config_last_reload_successful",
                                 "0 if the latest reload was refused."};
constexpr Metric last_success{"cutwater_config_last_reload_success_timestamp_seconds",
                              "When the running config was loaded, in seconds since 1970."};

}  // namespace

void ReloadStatus::on_applied() {
  std::unique_lock lock(mutex_);
  ++applied_;
  last_applied_ = WallClock::now();
  refusal_.reset();
  lock.unlock();
  log::info("reloaded");
}

void ReloadStatus::on_refused(const std::string& reason) {
  std::unique_lock lock(mutex_);
  ++refused_;
  refusal_ = reason;
  lock.unlock();
  log::error("reload refused, so the old config runs on: {}", reason);
}

std::optional<std::string> ReloadStatus::refusal() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

void ReloadStatus::expose(Exposition& exposition) const {
  const std::lock_guard lock(mutex_);
  exposition.counter(reloads, {{"result", "success"}}, applied_);
  exposition.counter(reloads, {{"result", "failure"}}, refused_);
  exposition.gauge(last_successful, {}, refusal_ ? 0 : 1);
  exposition.gauge(last_success, {}, to_seconds(last_applied_.time_since_epoch()));
}

}  // namespace cutwater::daemon
