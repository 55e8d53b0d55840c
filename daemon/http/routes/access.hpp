#pragma once

#include "core/base/log.hpp"
#include "daemon/config/config.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

/// Checks the login, the origin and the host name of requests. Any thread may call it.
class HttpAccess {
 public:
  /// Returns what `route` answers if the request is allowed, and a refusal if not. After a wrong
  /// password either is deferred for a second, so `request` must last until it is answered.
  HttpResponse guard(const HttpRequest& request, const Config& config, HttpHandler route);
  /// For a request that was allowed under an earlier config.
  static bool is_allowed(const HttpRequest& request, const Config& config);

 private:
  HttpResponse check_login(const HttpRequest& request, const Config& config, HttpHandler route);

  LoginThrottle throttle_;
  log::Throttle refusals_;
};

}  // namespace cutwater::daemon
