#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "daemon/system/placement.hpp"

namespace cutwater::daemon {

/// Owns one processor for each device in use, and must outlive the cameras.
/// Any thread may call it.
class Processors {
 public:
  /// Starts the device's processor at the first call.
  Processor& on(Device device);

  /// Whether no worker has been at one piece of work for longer than `limit`.
  bool make_progress(Duration limit) const;
  std::optional<std::string> fatal_error() const;

 private:
  mutable std::mutex mutex_;
  std::map<Device, std::unique_ptr<Processor>> processors_;
};

}  // namespace cutwater::daemon
