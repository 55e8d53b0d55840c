#pragma once

#include "daemon/http/message.hpp"
#include "daemon/http/routes/event_log.hpp"

namespace cutwater::daemon {

class Daemon;

/// Every route of the daemon. Both arguments must outlive the calls to them.
HttpHandler make_routes(Daemon& daemon, const EventLog& events);

}  // namespace cutwater::daemon
