#include "daemon/run/process_metrics.hpp"

#include <ctime>
#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "core/base/time.hpp"
#include "daemon/system/resources.hpp"

namespace cutwater::daemon {
namespace {

constexpr Metric cpu_seconds{"process_cpu_seconds_total", "User and system CPU time spent."};
constexpr Metric resident_memory{"process_resident_memory_bytes", "Resident memory size."};
constexpr Metric virtual_memory{"process_virtual_memory_bytes", "Virtual memory size."};
constexpr Metric open_fds{"process_open_fds", "Open file descriptors."};
constexpr Metric max_fds{"process_max_fds", "The limit on open file descriptors."};
constexpr Metric threads{"process_threads", "Threads in the process."};
constexpr Metric start_time{"process_start_time_seconds",
                            "When the process started, in seconds since 1970."};

const WallClock::time_point started = WallClock::now();

double count_entries(const char* folder) {
  std::error_code unreadable;
  return std::distance(std::filesystem::directory_iterator(folder, unreadable), {});
}

}  // namespace

void expose_process(Exposition& exposition) {
  exposition.counter(cpu_seconds, {}, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);

  double virtual_pages = 0;
  double resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages) {
    exposition.gauge(resident_memory, {}, resident_pages * getpagesize());
    exposition.gauge(virtual_memory, {}, virtual_pages * getpagesize());
  }

  exposition.gauge(open_fds, {}, open_descriptors());
  exposition.gauge(max_fds, {}, descriptor_limit());
  exposition.gauge(threads, {}, count_entries("/proc/self/task"));
  exposition.gauge(start_time, {}, to_seconds(started.time_since_epoch()));
}

}  // namespace cutwater::daemon
