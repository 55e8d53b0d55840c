#pragma once

#include <optional>

#include "daemon/config/config.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

class Daemon;

/// Every route of the daemon, which must outlive the calls to them.
Routes make_routes(const Daemon& daemon, const HttpSettings& settings,
                   const std::optional<Login>& login);

}  // namespace cutwater::daemon
