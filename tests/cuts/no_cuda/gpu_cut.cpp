#include "tests/cuts/gpu_cut.hpp"

#include "core/base/error.hpp"

namespace cutwater::test {

std::unique_ptr<GpuCutter> make_gpu_cutter(int /*device*/, std::optional<Duration> /*slice*/) {
  throw Error("this build has no CUDA");
}

}  // namespace cutwater::test
