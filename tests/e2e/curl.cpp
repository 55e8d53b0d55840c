#include "tests/e2e/curl.hpp"

#include <fmt/core.h>

namespace cutwater::test {

Reply post_reload(const RunningDaemon& daemon, const std::string& config, const Command& options) {
  daemon.folder.write("config.yaml", config);
  Command arguments{"-X", "POST", fmt::format("http://127.0.0.1:{}/api/reload", daemon.http_port)};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return curl(arguments);
}

Reply curl(const Command& arguments) {
  Command command{"curl", "--silent", "--noproxy", "*", "--write-out", "%{stderr}%{http_code}"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Finished finished = run(command);
  return {std::stoi(finished.errors), finished.output};
}

}  // namespace cutwater::test
