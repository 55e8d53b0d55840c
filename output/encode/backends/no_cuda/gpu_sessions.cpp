// Stands in for cuda/gpu_sessions.cpp in a build without CUDA, where no picture lies on a GPU.

#include "core/base/error.hpp"
#include "output/encode/backends/session.hpp"

namespace cutwater::output {

std::unique_ptr<H264Session> open_nvenc(const SessionSettings& /*settings*/) {
  throw Error("this build of cutwater has no CUDA");
}

Picture on_host(const Picture& picture, std::optional<int> /*cuda_device*/) { return picture; }

}  // namespace cutwater::output
