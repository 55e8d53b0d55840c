#pragma once

#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

#include <cuda_runtime.h>

#include "gpu/engine/program.hpp"
#include "stages/step.hpp"

namespace cutwater::gpu {

/// Records a step's work as a `Program`. A step is written for one frame; the lane then merges the
/// launches of its frames that have the same kernel and shape. One lasts for one frame.
class Context final : public StepContext {
 public:
  /// A thread holds this many pixels of a row in its registers.
  static constexpr int run_length = 8;

  /// Pools and stream are those of the lane that will start the program.
  Context(Program& program, BufferPool& device_pool, BufferPool& pinned_pool, cudaStream_t stream)
      : program_(program), device_pool_(device_pool), pinned_pool_(pinned_pool), stream_(stream) {}

  /// Queues a kernel `void k(const __grid_constant__ Batch<Params> batch)`.
  template <class Params>
  void launch(void (*kernel)(Batch<Params>), const Shape& shape, const Params& params,
              Order order = Order::after) {
    static_assert(std::is_trivially_copyable_v<Params>);
    program_.add_launch(reinterpret_cast<const void*>(kernel), shape,
                        std::as_bytes(std::span(&params, 1)), order);
  }

  /// Defined in gpu/engine/for_each.cuh.
  template <class Op>
  void for_each(Size size, const Op& op);

  /// Defined in gpu/engine/team.cuh.
  template <class Job>
  void solve(const std::vector<Job>& jobs);

  void cut(const CutGraph& graph, Plane mask) override;

 private:
  Buffer borrow(std::size_t bytes) override;
  Buffer allocate(std::size_t bytes, const void* content) override;
  void read_back_bytes(const void* values, std::size_t bytes, ReadBack use) override;

  Program& program_;
  BufferPool& device_pool_;
  BufferPool& pinned_pool_;
  cudaStream_t stream_;
};

using Step = BasicStep<Context>;

/// Specialised for each stage: by the build if its step is shared, else in `filter/`.
template <class Settings>
std::unique_ptr<Step> make_step(const Settings& settings);

}  // namespace cutwater::gpu
