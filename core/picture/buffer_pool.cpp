#include "core/picture/buffer_pool.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace cutwater {
namespace {

constexpr std::chrono::seconds unused_size_lifetime{10};

/// One pool's idle buffers.
struct Store {
  struct Idle {
    Buffer buffer;
    Clock::time_point since;
  };

  struct FreeList {
    std::vector<Idle> idle;  ///< The longest idle first.
    Clock::time_point last_asked;
  };

  Buffer take(std::size_t bytes) {
    std::vector<FreeList> expired;  // Freed after the lock: freeing GPU memory waits for the GPU.
    const std::lock_guard lock(mutex);
    const auto now = Clock::now();
    FreeList& free_list = by_size[bytes];
    free_list.last_asked = now;
    if (now >= next_expiry) expired = take_expired(now);
    if (free_list.idle.empty()) return nullptr;
    Buffer buffer = std::move(free_list.idle.back().buffer);
    free_list.idle.pop_back();
    return buffer;
  }

  /// Needs the lock.
  std::vector<FreeList> take_expired(Clock::time_point now) {
    std::vector<FreeList> expired;
    next_expiry = now + unused_size_lifetime;
    for (auto size = by_size.begin(); size != by_size.end();) {
      const Clock::time_point expiry = size->second.last_asked + unused_size_lifetime;
      if (expiry < now) {
        expired.push_back(std::move(size->second));
        size = by_size.erase(size);
      } else {
        next_expiry = std::min(next_expiry, expiry);
        ++size;
      }
    }
    return expired;
  }

  void put_back(std::size_t bytes, Buffer& buffer) {
    const std::lock_guard lock(mutex);
    if (const auto free_list = by_size.find(bytes); free_list != by_size.end()) {
      free_list->second.idle.push_back({std::move(buffer), Clock::now()});
    }
  }

  std::map<std::size_t, FreeList> take_all() {
    const std::lock_guard lock(mutex);
    return std::exchange(by_size, {});
  }

  std::vector<Idle> take_idle_since(Clock::time_point time) {
    std::vector<Idle> taken;
    const std::lock_guard lock(mutex);
    for (auto& [bytes, free_list] : by_size) {
      const auto end = std::ranges::upper_bound(free_list.idle, time, {}, &Idle::since);
      std::move(free_list.idle.begin(), end, std::back_inserter(taken));
      free_list.idle.erase(free_list.idle.begin(), end);
    }
    return taken;
  }

  std::mutex mutex;
  std::map<std::size_t, FreeList> by_size;
  Clock::time_point next_expiry;  ///< No size expires before this.
};

class AllStores {
 public:
  static AllStores& instance() {
    static AllStores all;
    return all;
  }

  void add(std::weak_ptr<Store> store) {
    const std::lock_guard lock(mutex_);
    std::erase_if(stores_, [](const auto& known) { return known.expired(); });
    stores_.push_back(std::move(store));
  }

  std::vector<std::weak_ptr<Store>> list() {
    const std::lock_guard lock(mutex_);
    return stores_;
  }

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<Store>> stores_;
};

}  // namespace

Buffer allocate_host(std::size_t bytes) {
  constexpr std::align_val_t alignment{row_alignment};
  return {::operator new(bytes, alignment), [](void* data) { ::operator delete(data, alignment); }};
}

void free_idle_buffers(Duration idle_for) {
  const auto time = Clock::now() - idle_for;
  for (const auto& known : AllStores::instance().list()) {
    if (const auto store = known.lock()) store->take_idle_since(time);
  }
}

struct BufferPool::IdleBuffers : Store {};

BufferPool::BufferPool(Allocator allocator)
    : allocator_(std::move(allocator)), idle_(std::make_shared<IdleBuffers>()) {
  AllStores::instance().add(idle_);
}

Buffer BufferPool::allocate(std::size_t bytes) {
  try {
    return allocator_(bytes);
  } catch (const std::exception&) {
    idle_->take_all();
    return allocator_(bytes);
  }
}

Buffer BufferPool::acquire(std::size_t bytes) {
  Buffer buffer = idle_->take(bytes);
  if (!buffer) buffer = allocate(bytes);
  void* data = buffer.get();
  return {data, [pool = std::weak_ptr(idle_), bytes, buffer = std::move(buffer)](void*) mutable {
            if (const auto free_lists = pool.lock()) free_lists->put_back(bytes, buffer);
            buffer.reset();
          }};
}

}  // namespace cutwater
