#include "daemon/system/signals.hpp"

#include <cstdlib>

#include <pthread.h>

#include "core/base/log.hpp"
#include "core/base/time.hpp"

namespace cutwater::daemon {
namespace {

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

StopSignals::StopSignals(Hangup hangup) {
  const bool reloads = hangup == Hangup::reload;
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGTERM);
  sigaddset(&signals_, SIGINT);
  if (reloads || !is_ignored(SIGHUP)) sigaddset(&signals_, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  listener_ = std::thread([this, reloads] {
    int signal = 0;
    while (sigwait(&signals_, &signal) == 0 && signal == SIGHUP && reloads) reload_ = true;
    source_.request_stop();
  });
}

StopSignals::~StopSignals() {
  pthread_kill(listener_.native_handle(), SIGINT);
  listener_.join();
}

ExitDeadline::ExitDeadline(Clock::time_point deadline, int status)
    : timer_([deadline, status](const std::stop_token& stop) {
        if (!sleep_until(deadline, stop)) return;
        log::flush();
        std::_Exit(status);
      }) {}

}  // namespace cutwater::daemon
