#include "tests/cuts/gpu_cut.hpp"

#include "gpu/cut/solver.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/memory.hpp"

namespace cutwater::test {
namespace {

/// A graph on the device, with junk in its mask and workspace.
class Resident {
 public:
  Resident(const OwnedCutGraph& graph, BufferPool& pool, cudaStream_t stream)
      : pool_(pool), stream_(stream) {
    const Size size = graph.size();
    task.graph = {upload(graph.bias), upload(graph.right), upload(graph.down)};
    task.mask = grid_over<std::uint8_t>(junk(grid_bytes<std::uint8_t>(size)), size);
    task.workspace = junk(gpu::cut_workspace_bytes(size)).get();
  }

  gpu::CutTask task;

 private:
  Grid<std::int16_t> upload(Grid<std::int16_t> host) {
    const std::size_t bytes = grid_bytes<std::int16_t>(host.size());
    const Buffer& device = buffers_.emplace_back(pool_.acquire(bytes));
    gpu::check(cudaMemcpyAsync(device.get(), host.data, bytes, cudaMemcpyHostToDevice, stream_),
               "upload a graph");
    return grid_over<std::int16_t>(device, host.size());
  }

  Buffer junk(std::size_t bytes) {
    const Buffer& device = buffers_.emplace_back(pool_.acquire(bytes));
    gpu::check(cudaMemsetAsync(device.get(), 0x5a, bytes, stream_), "fill a buffer");
    return device;
  }

  BufferPool& pool_;
  cudaStream_t stream_;
  std::vector<Buffer> buffers_;
};

class Cutter final : public GpuCutter {
 public:
  Cutter(int device, Duration slice)
      : pool_(gpu::device_allocator(device)), stream_(device), solver_(stream_, slice) {}

  GpuCuts cut(const std::vector<OwnedCutGraph>& graphs) override {
    std::vector<Resident> residents;
    residents.reserve(graphs.size());
    for (const OwnedCutGraph& graph : graphs) residents.emplace_back(graph, pool_, stream_.get());
    stream_.synchronize();

    GpuCuts cuts{.slices = std::vector(graphs.size(), 0)};
    gpu::CudaEvent start(stream_.device()), end(stream_.device());
    start.record(stream_);
    for (;;) {
      std::vector<gpu::CutTask*> unsolved;
      for (std::size_t i = 0; i < graphs.size(); ++i) {
        if (residents[i].task.solved) continue;
        unsolved.push_back(&residents[i].task);
        ++cuts.slices[i];
      }
      if (unsolved.empty()) break;
      solver_.advance(unsolved);
    }
    end.record(stream_);

    for (const Resident& resident : residents) {
      const Plane mask = resident.task.mask;
      gpu::copy_plane(mask, cuts.masks.emplace_back(host_grid<std::uint8_t>(mask.size())),
                      stream_.get());
    }
    stream_.synchronize();
    cuts.time = end.since(start);
    return cuts;
  }

 private:
  BufferPool pool_;
  gpu::Stream stream_;
  gpu::CutSolver solver_;
};

}  // namespace

std::unique_ptr<GpuCutter> make_gpu_cutter(int device, std::optional<Duration> slice) {
  return std::make_unique<Cutter>(device, slice.value_or(gpu::CutSolver::default_slice));
}

}  // namespace cutwater::test
