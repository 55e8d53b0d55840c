#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/log.hpp"
#include "daemon/config/config.hpp"
#include "daemon/run/exposition.hpp"
#include "ingest/decoding.hpp"

namespace cutwater::daemon {

/// Remembers and logs how one camera fares. Any thread may call it.
class SourceMonitor {
 public:
  enum class State { connecting, up, down, ended };

  struct Status {
    State state = State::connecting;
    std::optional<ingest::StreamInfo> stream;  ///< The latest; it outlasts an outage.
    std::string last_error;
    std::int64_t reconnects = 0;
  };

  SourceMonitor(const CameraSettings& camera, std::string device);

  void on_up(const ingest::StreamInfo& stream);
  void on_down(std::string_view error);
  void on_ended();
  /// The camera is about to connect with these settings.
  void on_new_source(const ingest::SourceSettings& source);
  /// A frame failed in its stages.
  void on_error(std::string_view error);

  Status status() const;
  void expose(Exposition& exposition) const;

 private:
  std::string camera_;
  std::string device_;
  log::Throttle stage_errors_;

  mutable std::mutex mutex_;
  std::string source_;
  Status status_;
  std::map<std::string, log::Throttle> causes_;  ///< Of this outage's failed attempts.
};

std::string_view to_string(SourceMonitor::State state);

}  // namespace cutwater::daemon
