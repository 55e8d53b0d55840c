#pragma once

#include "daemon/config/config.hpp"

namespace cutwater::daemon {

/// Reads `http`, `rtsp` and `auth` into a config that already has its cameras.
void read_listeners(const Setting& top, const Overrides& overrides, Config& config);

}  // namespace cutwater::daemon
