#include "core/base/cores.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

#include <sched.h>

namespace cutwater {
namespace {

namespace fs = std::filesystem;

/// In cores, or infinite. Version 2 writes no quota as `max`, and version 1 as -1.
double quota_of(const fs::path& group) {
  double quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

}  // namespace

int usable_cores(const fs::path& root) {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // Each line is ID:CONTROLLERS:PATH. Version 2 names no controllers.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    fs::path group = root / "sys/fs/cgroup" / controllers;
    // A group is bound by the quotas of all those above it.
    cores = std::min(cores, quota_of(group));
    for (const fs::path& name : fs::path(path).relative_path()) {
      cores = std::min(cores, quota_of(group /= name));
    }
  }
  return static_cast<int>(std::ceil(cores));
}

}  // namespace cutwater
