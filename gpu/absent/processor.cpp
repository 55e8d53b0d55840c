#include "gpu/processor.hpp"

#include "core/base/error.hpp"
#include "gpu/runtime/memory_use.hpp"

namespace cutwater::gpu {

Inventory find_devices() { return {.why_none = "this cutwater was built without CUDA"}; }

std::unique_ptr<Processor> make_processor(int /*device*/, int /*lanes*/) {
  throw Error(find_devices().why_none);
}

MemoryUse memory_use(int /*device*/) { throw Error(find_devices().why_none); }

}  // namespace cutwater::gpu
