#pragma once

#include <string>

#include "tests/e2e/running_daemon.hpp"

namespace cutwater::test {

/// Replaces the daemon's config file, and posts to `/api/reload` with these options for curl.
Reply post_reload(const RunningDaemon& daemon, const std::string& config,
                  const Command& options = {});

/// What curl gets for these arguments.
Reply curl(const Command& arguments);

}  // namespace cutwater::test
