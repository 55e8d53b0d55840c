#pragma once

#include <string>
#include <string_view>

#include "daemon/http/message.hpp"

namespace cutwater::daemon {

/// One request, answered in memory.
struct Exchange {
  /// `head` is the request up to its blank line. No route takes a body.
  static Exchange of(std::string_view head, const std::function<Response(Request)>& route);

  std::string reply;        ///< The bytes to send.
  Response::Stream stream;  ///< What follows them, if anything.
  bool keeps_alive = false;
};

}  // namespace cutwater::daemon
