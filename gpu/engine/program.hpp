#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/picture/frame.hpp"
#include "gpu/cut/solver.hpp"
#include "gpu/engine/batch.hpp"

namespace cutwater::gpu {

/// All the GPU work for one frame, recorded but not yet queued, with the memory that it uses.
/// One lane owns it.
struct Program {
  struct Launch {
    const void* kernel;
    Shape shape;
    std::vector<std::byte> params;
  };

  /// Launches that do not depend on each other, or one cut.
  struct Pass {
    std::string_view stage;
    std::vector<Launch> launches;
    std::optional<CutTask> cut;
  };

  struct StageTime {
    std::string_view stage;
    Duration duration;
  };

  void add_launch(const void* kernel, const Shape& shape, std::span<const std::byte> params,
                  Order order);
  void add_time(std::string_view timed_stage, Duration duration);

  std::size_t passes_left() const { return passes.size() - next_pass; }
  Pass& next() { return passes[next_pass]; }

  std::vector<Pass> passes;
  std::size_t next_pass = 0;
  std::string_view stage;  ///< Whose passes are being added.
  std::vector<Buffer> buffers;
  std::vector<std::function<void(Frame&)>> when_done;
  std::vector<StageTime> times;
};

}  // namespace cutwater::gpu
