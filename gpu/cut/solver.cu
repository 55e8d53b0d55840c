#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>

#include "gpu/cut/discharge.cuh"
#include "gpu/cut/phases.cuh"
#include "gpu/cut/relabel.cuh"
#include "gpu/cut/solver.hpp"
#include "gpu/engine/batch.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/memory.hpp"

namespace cutwater::gpu {
namespace cut {
namespace {

using Problems = Batch<Problem>;
constexpr std::size_t batch_capacity = 24;
/// Enough for a lane's largest batch, so that no batch fails as a whole for lack of memory.
constexpr std::size_t slots_at_first = 1 << 21;

/// A block of `survey` fills one byte of each tile set.
constexpr int tiles_per_block = 8;
/// One for each of a multiprocessor's schedulers.
constexpr int solving_warps = 4;

__device__ int tile_of_warp() { return blockIdx.x * tiles_per_block + threadIdx.x / warp_size; }

/// Finds the tiles with any pixel that is not a deficit. On a fixed camera they are few, and the
/// others are not looked at again unless flow comes their way. It also resets the queue, which
/// saves a launch.
__global__ void survey(const __grid_constant__ Problems problems, QueueCounters* counters) {
  if (blockIdx.x == 0 && blockIdx.z == 0 && threadIdx.x == 0) *counters = {};
  const auto& [graph, mask, workspace, outcome, resumed] = problems.mine();
  if (resumed || blockIdx.x >= workspace.set_words() * sizeof(Bits)) return;

  const int tile = tile_of_warp();
  Bits deficits = all_lanes;
  if (tile < workspace.tile_count()) {
    const auto [x0, y0] = workspace.corner(tile);
    const CostRow bias(graph.bias, x0, y0 + lane());
    const int inside = y0 + lane() < mask.height ? mask.width - x0 : 0;
#pragma unroll
    for (int i = 0; i < tile_side; ++i) deficits ^= Bits{i < inside && bias.costs[i] >= 0} << i;

    Rim& rim = workspace.rim(tile);
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      rim.label[side][lane()] = on_rim(deficits, side) ? 0 : no_way;
      rim.sent[side][lane()] = 0;
      rim.received[side][lane()] = 0;
    }
  }

  __shared__ bool busy[tiles_per_block];
  const bool tile_is_busy = any_lane(~deficits != 0);
  if (lane() == 0) busy[threadIdx.x / warp_size] = tile_is_busy;
  __syncthreads();
  if (threadIdx.x >= warp_size) return;
  const Bits tiles = __ballot_sync(all_lanes, lane() < tiles_per_block && busy[lane()]);
  if (lane() < set_count) {
    reinterpret_cast<std::uint8_t*>(workspace.set(TileSet(lane())))[blockIdx.x] =
        lane() == active ? tiles : 0;
  }
  if (blockIdx.x == 0 && lane() == 0) workspace.progress() = {};
}

__global__ void __launch_bounds__(solving_warps* warp_size, 3)
    solve(const __grid_constant__ Problems problems, const __grid_constant__ VisitQueue queue) {
  __shared__ ExcessTile excess[solving_warps];
  for (;;) {
    const int ticket = queue.take_ticket();
    if (ticket < queue.frames) {
      PhaseController(queue, problems.items[ticket], ticket).start_slice();
      continue;
    }
    const Visit visit = queue.await(ticket);
    if (visit.kind == Visit::stop) return;
    const Problem& problem = problems.items[visit.frame];
    if (visit.hop == 0) {
      const Dispatcher dispatcher(queue, problem.workspace, visit.frame);
      Discharge(problem, visit.tile, excess[threadIdx.x / warp_size], dispatcher).run();
    } else {
      relabel_tile(problem.workspace, visit.tile, visit.hop);
    }
    if (end_visit(problem.workspace)) PhaseController(queue, problem, visit.frame).next_phase();
  }
}

/// Four bits as four bytes of 0 or 255.
__device__ unsigned as_bytes(Bits bits) { return ((bits & 0xf) * 0x00204081 & 0x01010101) * 0xff; }

/// Writes the masks of the frames that are solved: foreground is what the last relabel left out.
__global__ void paint(const __grid_constant__ Problems problems) {
  const auto& [graph, mask, workspace, outcome, resumed] = problems.mine();
  const int tile = tile_of_warp();
  if (!workspace.progress().solved || tile >= workspace.tile_count()) return;

  const auto [x0, y0] = workspace.corner(tile);
  if (y0 + lane() >= mask.height) return;
  const Bits row =
      workspace.contains(unresolved, tile) ? ~workspace.outline(tile).reached[lane()] : 0;
  auto* out = reinterpret_cast<uint4*>(&mask.at(x0, y0 + lane()));
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const Bits bits = row >> 16 * half;
    out[half] = {as_bytes(bits), as_bytes(bits >> 4), as_bytes(bits >> 8), as_bytes(bits >> 12)};
  }
}

}  // namespace
}  // namespace cut

std::size_t cut_workspace_bytes(Size size) { return cut::Workspace(nullptr, size).bytes(); }

CutSolver::CutSolver(const Stream& stream, Duration slice) : stream_(stream), slice_(slice) {
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, stream_.device()),
        "count the GPU's multiprocessors");
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, cut::solve), "run this build of cutwater on this GPU");
  make_room(cut::slots_at_first);
  counters_ = device_allocator(stream_.device())(sizeof(cut::QueueCounters));
  outcomes_ = pinned_allocator(stream_.device())(cut::batch_capacity * sizeof(cut::SliceOutcome));
}

void CutSolver::advance(std::span<CutTask* const> tasks) {
  for (std::size_t first = 0; first < tasks.size(); first += cut::batch_capacity) {
    advance_batch(tasks.subspan(first, std::min(cut::batch_capacity, tasks.size() - first)));
  }
}

void CutSolver::advance_batch(std::span<CutTask* const> tasks) {
  using namespace cut;
  const int frames = static_cast<int>(tasks.size());
  auto* outcomes = static_cast<SliceOutcome*>(outcomes_.get());
  std::fill_n(outcomes, frames, SliceOutcome::pending);
  Problems problems{};
  static_assert(batch_capacity <= std::size(problems.items));
  int tiles = 0;
  int most_tiles = 0;
  for (int i = 0; i < frames; ++i) {
    const CutTask& task = *tasks[i];
    const Workspace workspace(task.workspace, task.mask.size());
    problems.items[i] = {task.graph, task.mask, workspace, &outcomes[i], task.started};
    tiles += workspace.tile_count();
    most_tiles = std::max(most_tiles, workspace.tile_count());
  }

  const int blocks = std::min(divide_up(tiles, solving_warps),
                              solving_blocks_per_multiprocessor * multiprocessors_);
  VisitQueue queue{.counters = static_cast<QueueCounters*>(counters_.get()),
                   .frames = frames,
                   .warps = blocks * solving_warps,
                   .tiles = tiles,
                   .slice = static_cast<Nanoseconds>(slice_.count())};
  make_room(queue.slot_count());
  queue.slots = static_cast<Visit*>(slots_.get());
  const dim3 over_tiles(round_up(most_tiles, warp_size) / tiles_per_block, 1, frames);

  survey<<<over_tiles, tiles_per_block * warp_size, 0, stream_.get()>>>(problems, queue.counters);
  check(cudaGetLastError(), "launch the cut's survey");
  solve<<<blocks, solving_warps * warp_size, 0, stream_.get()>>>(problems, queue);
  check(cudaGetLastError(), "launch the cut");
  paint<<<over_tiles, tiles_per_block * warp_size, 0, stream_.get()>>>(problems);
  check(cudaGetLastError(), "launch the cut's painting");
  await_outcomes(frames);

  for (int i = 0; i < frames; ++i) {
    tasks[i]->started = true;
    tasks[i]->solved = outcomes[i] == SliceOutcome::solved;
  }
}

void CutSolver::await_outcomes(int frames) {
  const std::span outcomes(static_cast<cut::SliceOutcome*>(outcomes_.get()), frames);
  const auto pending = [](cut::SliceOutcome& outcome) {
    return std::atomic_ref(outcome).load() == cut::SliceOutcome::pending;
  };
  done_.record(stream_);
  // Waking a thread can take as long as an ordinary solve, so sleep only through a long one.
  const auto spin_until = Clock::now() + default_slice + std::chrono::microseconds(200);
  while (std::ranges::any_of(outcomes, pending)) {
    if (Clock::now() > spin_until) return done_.synchronize();
    std::this_thread::yield();
  }
}

void CutSolver::make_room(std::size_t slots) {
  if (slots <= slot_count_) return;
  const std::size_t count = std::bit_ceil(slots);
  Buffer larger = device_allocator(stream_.device())(count * sizeof(cut::Visit));
  check(cudaMemsetAsync(larger.get(), 0, count * sizeof(cut::Visit), stream_.get()),
        "clear the cut's queue");
  slots_ = std::move(larger);
  slot_count_ = count;
}

}  // namespace cutwater::gpu
