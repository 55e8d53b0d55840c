#pragma once

#include <optional>
#include <string>

#include "daemon/http/message.hpp"

namespace cutwater::daemon {

/// The PATH of a request for /hls/PATH/FILE. None for any other request.
std::optional<std::string> hls_path_of(const HttpRequest& request);

/// Answers such a request. The first for a playlist starts its output, and waits for its segments.
HttpResponse serve_hls(const HttpRequest& request);

}  // namespace cutwater::daemon
