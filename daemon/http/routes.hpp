#pragma once

#include "daemon/http/event_log.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

class Daemon;

/// Every route of the daemon. Both arguments must outlive the calls to them.
Routes make_routes(Daemon& daemon, const EventLog& events);

}  // namespace cutwater::daemon
