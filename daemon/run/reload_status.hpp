#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "core/base/time.hpp"
#include "daemon/run/exposition.hpp"

namespace cutwater::daemon {

/// Remembers and logs the results of reloads. Any thread may call it.
class ReloadStatus {
 public:
  void on_applied();
  void on_refused(const std::string& reason);

  /// Why the latest reload was refused, if it was.
  std::optional<std::string> refusal() const;
  void expose(Exposition& exposition) const;

 private:
  mutable std::mutex mutex_;
  std::int64_t applied_ = 0;
  std::int64_t refused_ = 0;
  WallClock::time_point last_applied_ = WallClock::now();
  std::optional<std::string> refusal_;
};

}  // namespace cutwater::daemon
