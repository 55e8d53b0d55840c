#pragma once

#include <optional>
#include <vector>

#include <sys/types.h>

namespace cutwater::bench {

/// What some processes have used so far, together.
struct Usage {
  static Usage of(const std::vector<pid_t>& processes);

  double cpu_seconds = 0;
  double detector_seconds = 0;  ///< The part of that which the person detector's threads took.
  double resident_mib = 0;
  double threads = 0;
};

/// The memory in use on all GPUs, by anyone; nothing without nvidia-smi.
std::optional<double> gpu_mib_in_use();

/// Raises this process's limit on descriptors as far as it goes.
void allow_many_sockets();

}  // namespace cutwater::bench
