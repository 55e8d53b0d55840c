#pragma once

#include "daemon/config/config.hpp"

namespace cutwater::daemon {

/// Reads `auth` into a config that already has its cameras.
void read_auth(const Setting& auth, Config& config);

}  // namespace cutwater::daemon
