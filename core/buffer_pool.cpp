#include "core/buffer_pool.hpp"

#include <map>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "core/time.hpp"

namespace cutwater {
namespace {

constexpr std::chrono::seconds unused_size_lifetime{10};

}  // namespace

Buffer allocate_host(std::size_t bytes) {
  constexpr std::align_val_t alignment{row_alignment};
  return {::operator new(bytes, alignment), [](void* data) { ::operator delete(data, alignment); }};
}

struct BufferPool::Shelves {
  struct Shelf {
    std::vector<Buffer> idle;
    Clock::time_point last_asked;
  };

  Buffer take(std::size_t bytes) {
    std::vector<Shelf> expired;  // Freed after the lock: freeing GPU memory waits for the GPU.
    const std::lock_guard lock(mutex);
    const auto now = Clock::now();
    Shelf& shelf = by_size[bytes];
    shelf.last_asked = now;
    for (auto other = by_size.begin(); other != by_size.end();) {
      if (now - other->second.last_asked > unused_size_lifetime) {
        expired.push_back(std::move(other->second));
        other = by_size.erase(other);
      } else {
        ++other;
      }
    }
    if (shelf.idle.empty()) return nullptr;
    Buffer buffer = std::move(shelf.idle.back());
    shelf.idle.pop_back();
    return buffer;
  }

  void put_back(std::size_t bytes, Buffer& buffer) {
    const std::lock_guard lock(mutex);
    if (const auto shelf = by_size.find(bytes); shelf != by_size.end()) {
      shelf->second.idle.push_back(std::move(buffer));
    }
  }

  std::map<std::size_t, Shelf> take_all() {
    const std::lock_guard lock(mutex);
    return std::exchange(by_size, {});
  }

  std::mutex mutex;
  std::map<std::size_t, Shelf> by_size;
};

BufferPool::BufferPool(Allocator allocator)
    : allocator_(std::move(allocator)), shelves_(std::make_shared<Shelves>()) {}

Buffer BufferPool::allocate(std::size_t bytes) {
  try {
    return allocator_(bytes);
  } catch (const std::exception&) {
    shelves_->take_all();
    return allocator_(bytes);
  }
}

Buffer BufferPool::acquire(std::size_t bytes) {
  Buffer buffer = shelves_->take(bytes);
  if (!buffer) buffer = allocate(bytes);
  void* data = buffer.get();
  return {data, [home = std::weak_ptr(shelves_), bytes, buffer = std::move(buffer)](void*) mutable {
            if (const auto shelves = home.lock()) shelves->put_back(bytes, buffer);
            buffer.reset();
          }};
}

}  // namespace cutwater
