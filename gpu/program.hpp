#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/cut_graph.hpp"
#include "core/frame.hpp"
#include "gpu/batch.hpp"

namespace cutwater::gpu {

/// All the GPU work for one frame, written down but not yet queued, with the memory that it uses.
/// One lane at a time owns it.
struct Program {
  struct Launch {
    const void* kernel;
    Shape shape;
    std::vector<std::byte> params;
  };

  struct Cut {
    CutGraph graph;
    Plane mask;
    void* workspace;
    bool started = false;
  };

  /// Launches that do not depend on each other, or one cut.
  struct Pass {
    std::string_view stage;
    std::vector<Launch> launches;
    std::optional<Cut> cut;
  };

  void add_launch(const void* kernel, const Shape& shape, std::span<const std::byte> params,
                  Order order);

  bool finished() const { return next_pass == passes.size(); }

  std::vector<Pass> passes;
  std::size_t next_pass = 0;
  std::string_view stage;  ///< Whose passes are being added.
  std::vector<Buffer> buffers;
  std::vector<std::function<void(Frame&)>> when_done;
};

}  // namespace cutwater::gpu
