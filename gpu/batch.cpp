#include "gpu/batch.hpp"

#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {

int multiprocessor_count() {
  int device = 0;
  int count = 0;
  check(cudaGetDevice(&device), "find the current GPU");
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device),
        "count the GPU's multiprocessors");
  return count;
}

}  // namespace cutwater::gpu
