#pragma once

#include "bench/soak/rig.hpp"

/// Each of these prints its figures, and says whether they are within their limits.
namespace cutwater::bench {

/// Drops the cameras again and again while viewers come and go, and looks for leaks.
bool try_reconnects(const SoakPlan& plan);

/// Times the first frame after outages of each kind and of several lengths.
bool try_recovery(SoakPlan plan);

}  // namespace cutwater::bench
