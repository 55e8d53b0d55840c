#pragma once

#include <vector>

#include "bench/load/plan.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::bench {

/// How long a daemon's cameras took to start, in seconds.
struct Startup {
  double all_up = 0;
  /// From each camera's coming up to its mask's being trusted, the shortest first. With a saved
  /// scene, that is when redaction stops covering the whole picture.
  std::vector<double> untrusted_for;
};

/// Follows a daemon that has just been started, until all its cameras are up and trust their masks.
Startup await_startup(const Plan& plan, test::Subprocess& daemon, int http_port);

}  // namespace cutwater::bench
