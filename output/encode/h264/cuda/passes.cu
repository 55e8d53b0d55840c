#include <algorithm>

#include <cuda/atomic>

#include "gpu/runtime/check.hpp"
#include "output/encode/h264/coding/deblock.hpp"
#include "output/encode/h264/coding/inter.hpp"
#include "output/encode/h264/coding/intra.hpp"
#include "output/encode/h264/coding/motion_search.hpp"
#include "output/encode/h264/coding/reference.hpp"
#include "output/encode/h264/coding/slice_data.hpp"
#include "output/encode/h264/cuda/passes.hpp"

namespace cutwater::h264 {
namespace {

/// Every kernel's argument. `blockIdx.z` picks the job.
struct JobBatch {
  GpuJob jobs[max_batch];

  __device__ const GpuJob& own() const { return jobs[blockIdx.z]; }
};

constexpr int block_warps = 4;
constexpr int block_threads = block_warps * warp::size;
constexpr int scan_threads = 512;
constexpr int intra_warps = 96;
constexpr int gather_blocks = 32;

/// In most kernels, each warp takes a macroblock of row `blockIdx.y`.
__device__ int own_column() { return blockIdx.x * block_warps + threadIdx.y; }
__device__ bool has_macroblock(const PictureJob& job) {
  return own_column() < job.columns && blockIdx.y < job.rows;
}
__device__ bool has_inter_work(const GpuJob& job) {
  return !job.keyframe && !job.resumed && has_macroblock(job);
}
__device__ bool is_accepted(const GpuJob& job) { return !job.postponed() && job.fits(); }

template <class Scratch>
__device__ Scratch& own_scratch() {
  __shared__ alignas(16) unsigned char bytes[block_warps][sizeof(Scratch)];
  return *reinterpret_cast<Scratch*>(bytes[threadIdx.y]);
}

/// Joins the values of all threads up to and including each one, and leaves the results in `all`.
template <class T, class Join>
__device__ void inclusive_scan(T own, T* all, Join join) {
  all[threadIdx.x] = own;
  __syncthreads();
  for (int step = 1; step < scan_threads; step *= 2) {
    if (threadIdx.x >= step) own = join(all[threadIdx.x - step], own);
    __syncthreads();
    all[threadIdx.x] = own;
    __syncthreads();
  }
}

__global__ void __launch_bounds__(block_threads, 8) search(const __grid_constant__ JobBatch batch) {
  if (has_inter_work(batch.own())) search_motion(batch.own(), own_column(), blockIdx.y);
}

__global__ void __launch_bounds__(block_threads, 8) refine(const __grid_constant__ JobBatch batch) {
  if (has_inter_work(batch.own())) refine_motion(batch.own(), own_column(), blockIdx.y);
}

__global__ void __launch_bounds__(block_threads, 8) inter(const __grid_constant__ JobBatch batch) {
  if (!has_inter_work(batch.own())) return;
  code_inter(batch.own(), own_column(), blockIdx.y, own_scratch<ResidualScratch>());
}

/// Sets the macroblocks' steps. A thread takes a row, and keeps one macroblock behind the thread
/// for the row above. Returns how many of its row's trials are detailed.
__device__ int find_intra_steps(const GpuJob& job) {
  static_assert(max_picture_side / 16 <= scan_threads);
  constexpr int loaded_at_once = 32;
  __shared__ int latest[2][scan_threads + 1];  // Each row's step, on even and odd diagonals.
  const int y = threadIdx.x;
  latest[0][y] = latest[1][y] = 0;
  int step = 0;
  int detailed = 0;
  for (int first = -y; first + y < job.columns + job.rows; first += loaded_at_once) {
    const auto exists = [&](int i) {
      return y < job.rows && first + i >= 0 && first + i < job.columns;
    };
    IntraTrial trials[loaded_at_once];
#pragma unroll
    for (int i = 0; i < loaded_at_once; ++i) {
      trials[i] = exists(i) ? trial_of(job, first + i, y) : IntraTrial::none;
    }
#pragma unroll
    for (int i = 0; i < loaded_at_once; ++i) {
      __syncthreads();
      if (y >= job.rows) continue;
      step = intra_step(job, trials[i], step, latest[i % 2][y]);
      latest[1 - i % 2][y + 1] = step;
      detailed += step != 0 && trials[i] == IntraTrial::detailed;
      if (exists(i)) job.intra_steps[job.index(first + i, y)] = step;
    }
  }
  return detailed;
}

/// Lists the intra pass's macroblocks, sorted by their steps.
__global__ void __launch_bounds__(scan_threads) list_intra(const __grid_constant__ JobBatch batch) {
  constexpr int per_thread = 2 * max_picture_side / 16 / scan_threads;
  __shared__ int starts[per_thread * scan_threads];
  __shared__ int totals[scan_threads];
  __shared__ int all_detailed;
  const GpuJob& job = batch.own();
  for (int i = 0; i < per_thread; ++i) starts[per_thread * threadIdx.x + i] = 0;
  if (threadIdx.x == 0) all_detailed = 0;
  const int detailed = find_intra_steps(job);
  __syncthreads();

  if (detailed != 0) atomicAdd(&all_detailed, detailed);
#pragma unroll 4
  for (int i = threadIdx.x; i < job.count(); i += scan_threads) {
    const int step = job.pending[i] = job.intra_steps[i];
    if (step != 0) atomicAdd(&starts[step], 1);
  }
  __syncthreads();
  int* own = starts + per_thread * threadIdx.x;
  int count = 0;
  for (int i = 0; i < per_thread; ++i) own[i] = count += own[i];
  inclusive_scan(count, totals, [](int a, int b) { return a + b; });
  for (int i = 0; i < per_thread; ++i) own[i] += totals[threadIdx.x] - count;
  __syncthreads();
#pragma unroll 4
  for (int i = threadIdx.x; i < job.count(); i += scan_threads) {
    if (const int step = job.intra_steps[i]) job.queued[atomicSub(&starts[step], 1) - 1] = i;
  }
  if (threadIdx.x == 0) *job.queue = {.size = totals[scan_threads - 1], .detailed = all_detailed};
}

/// The wavefront. Warps take macroblocks in the queue's order, so whatever one waits for is already
/// with a warp that runs: there is no deadlock, however few of them the GPU has room for.
__global__ void __launch_bounds__(warp::size) intra(const __grid_constant__ JobBatch batch) {
  using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
  const GpuJob& job = batch.own();
  if (job.postponed()) return;
  // More warps than a diagonal has macroblocks would only wait, and take others' room.
  if (job.keyframe && blockIdx.x >= lesser(job.columns, job.rows)) return;
  const int size = job.queue->size;
  const int lane = threadIdx.x;
  __shared__ alignas(16) unsigned char scratch[sizeof(IntraScratch)];
  for (;;) {
    const int ticket = __shfl_sync(~0U, lane == 0 ? atomicAdd(&job.queue->taken, 1) : 0, 0);
    if (ticket >= size) return;
    const int index = job.queued[ticket];
    const int x = index % job.columns;
    const int y = index / job.columns;
    LaneBlocks source;
    load_source(job, x, y, source);

    const Available needed = intra_neighbours(job, x, y);
    if ((lane == 1 && needed.left) || (lane == 2 && needed.top) || (lane == 3 && needed.corner)) {
      const Flag pending(job.pending[job.index(x - (lane & 1), y - (lane >> 1))]);
      while (pending.load(cuda::memory_order_relaxed) != 0) __nanosleep(500);
    }
    __syncwarp();
    cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
    code_intra(job, x, y, source, *reinterpret_cast<IntraScratch*>(scratch));
    __syncwarp();
    if (lane == 0) Flag(job.pending[index]).store(0, cuda::memory_order_release);
  }
}

__global__ void __launch_bounds__(block_threads) syntax(const __grid_constant__ JobBatch batch) {
  const GpuJob& job = batch.own();
  if (!has_macroblock(job) || job.postponed()) return;
  write_macroblock(job, own_column(), blockIdx.y, own_scratch<SyntaxScratch>());
}

__global__ void __launch_bounds__(scan_threads) place(const __grid_constant__ JobBatch batch) {
  __shared__ MacroblockSpan spans[scan_threads];
  const GpuJob& job = batch.own();
  if (job.postponed()) return;
  const int share = divide_up(job.count(), scan_threads);
  const int begin = threadIdx.x * share;
  const int end = lesser(begin + share, job.count());
  const auto joined = [&](const MacroblockSpan& a, const MacroblockSpan& b) {
    return join(job, a, b);
  };
  inclusive_scan(measure_span(job, begin, end), spans, joined);
  const MacroblockSpan before = threadIdx.x == 0 ? MacroblockSpan{} : spans[threadIdx.x - 1];
  place_span(job, joined(MacroblockSpan::header(job), before), begin, end);

  __shared__ int moving[scan_threads];
  int count = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < job.count(); i += scan_threads) count += is_moving(job, i);
  inclusive_scan(count, moving, [](int a, int b) { return a + b; });
  if (threadIdx.x == 0) job.summary->moving = moving[scan_threads - 1];
}

/// Writes straight into the host's memory, since only the GPU knows how much there is to copy.
__global__ void __launch_bounds__(scan_threads) gather(const __grid_constant__ JobBatch batch) {
  const GpuJob& job = batch.own();
  const int first = blockIdx.x * scan_threads + threadIdx.x;
  if (first == 0) {
    job.outcome->postponed = job.postponed();
    if (!job.postponed()) job.outcome->summary = *job.summary;
  }
  if (!is_accepted(job)) return;
  for (int i = first; 32 * i < job.summary->bits; i += gather_blocks * scan_threads) {
    job.outcome->slice()[i] = slice_word(job, i);
  }
}

__global__ void __launch_bounds__(block_threads) deblock(const __grid_constant__ JobBatch batch) {
  const GpuJob& job = batch.own();
  if (own_column() > job.columns || blockIdx.y * deblock_rows >= job.rows || !is_accepted(job)) {
    return;
  }
  deblock_strip(job, own_column(), blockIdx.y, own_scratch<DeblockScratch>());
}

__global__ void __launch_bounds__(block_threads)
    interpolate(const __grid_constant__ JobBatch batch) {
  const GpuJob& job = batch.own();
  const int column = blockIdx.x * block_threads + threadIdx.x;
  const Size grid = reference_grid(job);
  if (column >= grid.width || blockIdx.y >= grid.height || !is_accepted(job)) return;
  make_reference(job, column, blockIdx.y);
}

}  // namespace

void queue_passes(std::span<const GpuJob> jobs, const gpu::Stream& stream,
                  const std::function<void(const char*)>& after_pass) {
  JobBatch batch{};
  std::ranges::copy(jobs, batch.jobs);
  PictureJob largest{};
  for (const PictureJob& job : jobs) {
    largest.columns = std::max(largest.columns, job.columns);
    largest.rows = std::max(largest.rows, job.rows);
  }
  const auto launch = [&](const char* name, void (*kernel)(JobBatch), Size grid, dim3 block) {
    kernel<<<dim3(grid.width, grid.height, jobs.size()), block, 0, stream.get()>>>(batch);
    gpu::check(cudaGetLastError(), "start a kernel of the H.264 encoder");
    if (after_pass) after_pass(name);
  };
  const dim3 warps(warp::size, block_warps);
  const Size macroblocks{divide_up(largest.columns, block_warps), largest.rows};
  const Size strips{divide_up(largest.columns + 1, block_warps),
                    divide_up(largest.rows, deblock_rows)};
  const Size words = reference_grid(largest);

  if (std::ranges::any_of(jobs, [](const GpuJob& job) { return !job.keyframe && !job.resumed; })) {
    launch("search", search, macroblocks, warps);
    launch("refine", refine, macroblocks, warps);
    launch("inter", inter, macroblocks, warps);
  }
  launch("list intra", list_intra, {1, 1}, scan_threads);
  launch("intra", intra, {intra_warps, 1}, warp::size);
  launch("syntax", syntax, macroblocks, warps);
  launch("place", place, {1, 1}, scan_threads);
  launch("gather", gather, {gather_blocks, 1}, scan_threads);
  launch("deblock", deblock, strips, warps);
  launch("interpolate", interpolate, {divide_up(words.width, block_threads), words.height},
         block_threads);
}

}  // namespace cutwater::h264
