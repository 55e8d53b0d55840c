#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <cooperative_groups.h>
#include <cuda/atomic>

#include "gpu/engine/context.hpp"
#include "gpu/runtime/handles.hpp"
#include "stages/restore/solver/team.hpp"

namespace cutwater::gpu {

/// The memory through which the blocks of one team synchronise and add up sums.
struct TeamShared {
  static constexpr int max_blocks = 256;

  /// Each block's share of a tally. Tallies alternate between the two rows, because a quick block
  /// may write the next one while a slow block still reads the last.
  solver::Tally shares[2][max_blocks];
  unsigned arrivals;  ///< At all barriers so far.
};

/// The blocks that run one solve, from its first pass to its last in a single kernel. They are
/// launched cooperatively, so all are resident and their barrier cannot deadlock, whatever else
/// the GPU runs. Each thread has its own copy. stages/restore/solver/team.hpp says what a team
/// does.
template <int Threads>
class Team {
 public:
  /// Every thread of the launch must get here.
  __device__ explicit Team(TeamShared& shared) : shared_(shared) {
    if (blockIdx.x == 0 && threadIdx.x == 0) shared.arrivals = 0;
    cooperative_groups::this_grid().sync();
  }

  /// A pass that fits one block is left to the first. The coarse end of a V-cycle is a run of such
  /// passes, and needs no barrier but that block's own.
  template <class Op>
  __device__ __forceinline__ void for_each(Size size, Op op) {
    const Participants crew =
        size.width * size.height <= Threads ? Participants::first_block : Participants::all;
    begin_pass(crew);
    if (crew == Participants::all) {
      walk(size, gridDim.x, op);
    } else if (blockIdx.x == 0) {
      walk(size, 1, op);
    }
  }

  template <class Op>
  __device__ __forceinline__ solver::Tally tally(Size size, Op op) {
    begin_pass(Participants::all);
    solver::Tally mine{};
    walk(size, gridDim.x, [&](int x, int y) { mine = mine + op(x, y); });
    return total_of(mine);
  }

  /// A GPU needs no deadline: the iteration limit bounds its time well enough.
  constexpr bool out_of_time() const { return false; }

 private:
  static constexpr int warp_size = 32;

  enum class Participants { nobody, first_block, all };

  /// Waits for the last pass, unless that is known to be over.
  __device__ void begin_pass(Participants crew) {
    const Participants last = working_;
    working_ = crew;
    if (last == Participants::nobody) return;
    __syncthreads();
    if (last == Participants::first_block && crew == Participants::first_block) return;
    if (threadIdx.x == 0) meet_other_blocks();
    __syncthreads();
  }

  /// For a block's first thread.
  __device__ void meet_other_blocks() {
    const cuda::atomic_ref<unsigned, cuda::thread_scope_device> arrivals(shared_.arrivals);
    expected_ += gridDim.x;
    arrivals.fetch_add(1, cuda::memory_order_release);
    while (arrivals.load(cuda::memory_order_acquire) < expected_) {
    }
  }

  /// A block takes a band of neighbouring rows, so a stencil finds most of them in its cache.
  template <class Op>
  __device__ __forceinline__ static void walk(Size size, unsigned blocks, Op op) {
    const unsigned width = size.width;
    const unsigned count = width * size.height;
    const unsigned band = (count + blocks * warp_size - 1) / (blocks * warp_size) * warp_size;
    const unsigned end = min(count, (blockIdx.x + 1) * band);
#pragma unroll 1
    for (unsigned i = blockIdx.x * band + threadIdx.x; i < end; i += Threads) {
      op(static_cast<int>(i % width), static_cast<int>(i / width));
    }
  }

  /// Every block adds up all the shares in the same order, so all get the very same floats.
  __device__ solver::Tally total_of(solver::Tally mine) {
    __shared__ solver::Tally of_warp[Threads / warp_size];
    __shared__ solver::Tally of_team;
    mine = warp_total(mine);
    if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = mine;
    __syncthreads();
    if (threadIdx.x < warp_size) {
      const solver::Tally of_block = sum_by_warp(of_warp, Threads / warp_size);
      solver::Tally* shares = shared_.shares[turn_];
      if (threadIdx.x == 0) {
        shares[blockIdx.x] = of_block;
        meet_other_blocks();
      }
      __syncwarp();
      const solver::Tally total = sum_by_warp(shares, gridDim.x);
      if (threadIdx.x == 0) of_team = total;
    }
    __syncthreads();
    turn_ ^= 1;
    working_ = Participants::nobody;
    return of_team;
  }

  __device__ static solver::Tally sum_by_warp(const solver::Tally* terms, unsigned count) {
    solver::Tally sum{};
#pragma unroll
    for (unsigned first = 0; first < TeamShared::max_blocks; first += warp_size) {
      if (first + threadIdx.x < count) sum = sum + terms[first + threadIdx.x];
    }
    return warp_total(sum);
  }

  __device__ static solver::Tally warp_total(solver::Tally tally) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      tally = tally + solver::Tally{__shfl_xor_sync(~0U, tally.sum, distance),
                                    __shfl_xor_sync(~0U, tally.peak, distance)};
    }
    return tally;
  }

  TeamShared& shared_;
  Participants working_ = Participants::nobody;  ///< Who may still be in the last pass.
  unsigned expected_ = 0;                        ///< The arrivals that ended the last barrier.
  int turn_ = 0;
};

template <class Job>
struct TeamLaunch {
  Job job;
  TeamShared* shared;
};

template <class Job>
__global__ void __launch_bounds__(Job::block_threads, 1)
    solve_kernel(const __grid_constant__ Batch<TeamLaunch<Job>> batch) {
  const auto& [job, shared] = batch.mine();
  Team<Job::block_threads> team(*shared);
  job(team);
}

/// A team's size depends on the jobs and the GPU alone, so a frame's result does not depend on the
/// batch that it is in.
template <class Job>
void Context::solve(const std::vector<Job>& jobs) {
  const auto wanted_by = [](const Job& job) {
    return divide_up(job.widest_pass().area(), Job::block_threads);
  };
  const int largest = wanted_by(std::ranges::max(jobs, {}, wanted_by));
  const int most = std::min(multiprocessor_count(), TeamShared::max_blocks);
  const int share = most / static_cast<int>(jobs.size());
  // Teams of one size share a launch, which overlaps their waits at barriers. That pays off until a
  // thread has to handle several positions in each pass.
  const bool side_by_side = largest <= 4 * share;

  Order order = Order::after;
  for (const Job& job : jobs) {
    const int blocks = side_by_side ? std::min(largest, share) : std::min(wanted_by(job), most);
    const Shape shape{.grid = dim3(blocks), .block = dim3(Job::block_threads), .cooperative = true};
    launch(solve_kernel<Job>, shape, TeamLaunch<Job>{job, scratch<TeamShared>()},
           std::exchange(order, Order::alongside));
  }
}

}  // namespace cutwater::gpu
