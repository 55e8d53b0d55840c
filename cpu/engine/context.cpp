#include "cpu/engine/context.hpp"

#include <cstring>

#include "cpu/cut/max_flow.hpp"

namespace cutwater::cpu {

void Context::cut(const CutGraph& graph, Plane mask) { minimum_cut(graph, mask); }

Buffer Context::borrow(std::size_t bytes) { return borrowed_.emplace_back(pool_.acquire(bytes)); }

Buffer Context::allocate(std::size_t bytes, const void* content) {
  Buffer buffer = allocate_host(bytes);
  if (content != nullptr) {
    std::memcpy(buffer.get(), content, bytes);
  } else {
    std::memset(buffer.get(), 0, bytes);
  }
  return buffer;
}

void Context::read_back_bytes(const void* values, std::size_t /*bytes*/, ReadBack use) {
  use(values, frame_);
}

}  // namespace cutwater::cpu
