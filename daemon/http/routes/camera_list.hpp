#pragma once

#include <optional>
#include <string>

namespace cutwater::daemon {

class Daemon;

/// The body of `/api/cameras`, for a client that knows this machine as `host`.
std::string camera_list(const Daemon& daemon, const std::string& host,
                        const std::optional<std::string>& only_camera);

/// The body of `/api/event_sinks`.
std::string event_sink_list(const Daemon& daemon);

}  // namespace cutwater::daemon
