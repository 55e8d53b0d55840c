#pragma once

#include <optional>

#include "core/base/log.hpp"
#include "daemon/config/config.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

/// Decides who may use the routes behind it. Any thread may call it.
class Gate {
 public:
  /// None if the request may pass. After a wrong password it takes a second.
  std::optional<Response> refusal(const Request& request, const Config& config);
  /// Whether a request that has passed would pass under a later config.
  static bool still_admits(const Request& request, const Config& config);

 private:
  LoginThrottle throttle_;
  log::Throttle refused_;
};

}  // namespace cutwater::daemon
