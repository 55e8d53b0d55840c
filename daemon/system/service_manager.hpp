#pragma once

#include <optional>
#include <string>

#include "core/base/time.hpp"

namespace cutwater::daemon {

/// Tells systemd how the service is doing; outside systemd it does nothing. Any thread may
/// call the `const` members, and one thread the others.
class ServiceManager {
 public:
  ServiceManager();

  void ready() const;
  void reloading() const;
  /// Ends the wait of `systemctl reload`, which fails unless the config was `applied`.
  void reloaded(bool applied) const;
  void stopping() const;
  /// The line that `systemctl status` shows.
  void set_status(const std::string& status);
  /// Call it often while all is well. Without it, systemd restarts the service.
  void feed_watchdog();

 private:
  std::optional<Duration> watchdog_;
  std::optional<Clock::time_point> last_fed_;
  std::string status_;
};

}  // namespace cutwater::daemon
