#pragma once

#include <string>

namespace cutwater::daemon {

class Daemon;

/// The body of `/api/cameras`, for a client that knows this machine as `host`.
std::string camera_list(const Daemon& daemon, const std::string& host);

}  // namespace cutwater::daemon
