#include <cstdio>
#include <exception>

#include <poll.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "daemon/commands/command_line.hpp"
#include "daemon/system/resources.hpp"
#include "daemon/system/signals.hpp"
#include "media/ffmpeg/log.hpp"

namespace {

int report(const std::exception& error, int status) {
  // A standard error that nobody reads must not keep the process alive.
  pollfd writable{.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&writable, 1, 5000) == 0) return status;
  std::fprintf(stderr, "cutwater: %s\n", cutwater::daemon::describe(error).c_str());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace cutwater::daemon;
  try {
    ignore_write_signals();
    explain_shortages();
    cutwater::ffmpeg::capture_log();
    return run_command_line(argc, argv);
  } catch (const cutwater::UsageError& error) {
    return report(error, exit_usage);
  } catch (const std::exception& error) {
    return report(error, exit_failed);
  }
}
