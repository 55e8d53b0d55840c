#include "daemon/system/service_manager.hpp"

#include <cstdlib>
#include <fstream>

#include <systemd/sd-daemon.h>

#include "core/base/log.hpp"

namespace cutwater::daemon {

ServiceManager::ServiceManager() {
  std::uint64_t microseconds = 0;
  if (sd_watchdog_enabled(0, &microseconds) > 0) {
    watchdog_ = std::chrono::microseconds(microseconds);
  }
}

void ServiceManager::ready() const { sd_notify(0, "READY=1"); }

void ServiceManager::reloading() const { sd_notify(0, "RELOADING=1"); }

void ServiceManager::reloaded(bool applied) const {
  ready();
  const char* file = std::getenv("CUTWATER_RELOAD_RESULT");
  if (file == nullptr) return;
  if (!(std::ofstream(file) << (applied ? "success" : "failure") << '\n' << std::flush)) {
    log::error("cannot write {}, for which `systemctl reload` waits", file);
  }
}

void ServiceManager::stopping() const { sd_notify(0, "STOPPING=1"); }

void ServiceManager::set_status(const std::string& status) {
  if (status == status_) return;
  status_ = status;
  sd_notifyf(0, "STATUS=%s", status_.c_str());
}

void ServiceManager::feed_watchdog() {
  if (!watchdog_ || (last_fed_ && Clock::now() - *last_fed_ < *watchdog_ / 4)) return;
  last_fed_ = Clock::now();
  sd_notify(0, "WATCHDOG=1");
}

}  // namespace cutwater::daemon
