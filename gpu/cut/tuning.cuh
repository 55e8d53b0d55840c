#pragma once

#include <cstdint>

/// These change how long a solve takes, never its result. They were chosen by timing the cases of
/// `cutwater-bench cut` on an H100.
namespace cutwater::gpu::cut {

/// A visit may push this often even after the deadline, so that loading the tile pays off.
inline constexpr int least_passes = 1;
/// A push sweeps the rows and then the columns this often, so flow can turn corners.
inline constexpr int turns_per_push = 2;

/// A round, counted from 1, is some nanoseconds of discharges and then a global relabel. Later
/// rounds get more of both, since the flow that is left by then has further to go, and the labels
/// of a relabel that took many hops are used for longer.
constexpr std::uint64_t discharging_in(int round, std::uint64_t last_hops) {
  return 55'000 + 10'000 * std::uint64_t(round) + 6'000 * last_hops;
}
constexpr unsigned hops_in(int round) { return 3 * round - 2; }

/// Trapped excess bounces between tiles while their labels keep rising. It is left for the next
/// global relabel once they exceed the last one's by this much.
inline constexpr unsigned label_headroom = 3;

/// More would solve hard frames no faster, and leave other kernels no registers.
inline constexpr int solving_blocks_per_multiprocessor = 2;

}  // namespace cutwater::gpu::cut
