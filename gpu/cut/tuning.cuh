#pragma once

/// These change how long a solve takes, never its result. They were chosen by timing the cases of
/// `cutwater-bench cut` on an H100.
namespace cutwater::gpu::cut {

/// A visit relabels and pushes this often before the neighbours hear of it.
inline constexpr int passes_per_visit = 3;
/// A push sweeps the rows and then the columns this often, so flow can turn corners.
inline constexpr int turns_per_push = 2;

/// A round is some phases of discharges, then a global relabel. Later rounds get more of both,
/// since the flow that is left by then has further to go.
constexpr int discharges_in(int round) { return 4 + round; }
constexpr unsigned hops_in(int round) { return 1 + 3 * round; }

/// More would solve hard frames no faster, and leave other kernels no registers.
inline constexpr int solving_blocks_per_multiprocessor = 2;

}  // namespace cutwater::gpu::cut
