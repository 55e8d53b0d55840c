#pragma once

#include <optional>

#include "daemon/config/config.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

class Daemon;

/// Every route of the daemon, which must outlive the calls to them.
Routes make_routes(const Daemon& daemon, const Config& config);

}  // namespace cutwater::daemon
