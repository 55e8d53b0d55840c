#pragma once

#include <filesystem>

namespace cutwater {

/// How many cores this process can keep busy: those that it may run on, or fewer under a cgroup's
/// CPU quota, as in a container. `root` stands for `/`, in which /proc and /sys are read.
int usable_cores(const std::filesystem::path& root = "/");

}  // namespace cutwater
