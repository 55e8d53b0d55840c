#include "gpu/runtime/reserve.hpp"

#include <algorithm>

#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {
namespace {

constexpr std::size_t reserve = 256 << 20;

}  // namespace

std::size_t spare_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure GPU memory");
  return free - std::min(free, reserve);
}

}  // namespace cutwater::gpu
