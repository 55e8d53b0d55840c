#include "core/error.hpp"
#include "gpu/cut/solver.hpp"

namespace cutwater::gpu {

std::size_t cut_workspace_bytes(Size /*size*/) { return 1; }

void CutSolver::advance(std::span<CutTask* const> /*tasks*/) {
  throw Error("the GPU has no solver for the cut yet");
}

}  // namespace cutwater::gpu
