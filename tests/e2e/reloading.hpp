#pragma once

#include <csignal>
#include <string>

#include "tests/e2e/running_daemon.hpp"

namespace cutwater::test {

/// Saves the config, sends SIGHUP, and waits. Returns whether the daemon took it.
[[nodiscard]] inline bool reload(RunningDaemon& daemon, const std::string& config) {
  const std::size_t start = daemon.process.errors().size();
  const auto logs = [&](const char* text) {
    return daemon.process.errors().find(text, start) != std::string::npos;
  };
  daemon.folder.write("config.yaml", config);
  daemon.process.signal(SIGHUP);
  return wait_until([&] { return logs("reloaded") || logs("reload refused"); }) && logs("reloaded");
}

}  // namespace cutwater::test
