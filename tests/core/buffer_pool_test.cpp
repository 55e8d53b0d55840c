#include "core/picture/buffer_pool.hpp"

#include <cstring>
#include <deque>
#include <random>
#include <thread>

#include <gtest/gtest.h>

namespace cutwater {
namespace {

class BufferPoolTest : public testing::Test {
 protected:
  std::vector<std::weak_ptr<void>> allocations;
  std::optional<BufferPool> pool{[this](std::size_t bytes) {
    Buffer buffer = allocate_host(bytes);
    allocations.push_back(buffer);
    return buffer;
  }};
};

TEST_F(BufferPoolTest, ABufferIsReusedOnlyAfterItsLastHandleGoes) {
  Buffer first = pool->acquire(100);
  const void* address = first.get();
  Buffer copy = first;
  first.reset();
  const Buffer second = pool->acquire(100);
  EXPECT_NE(second.get(), address);
  copy.reset();
  EXPECT_EQ(pool->acquire(100).get(), address);
  EXPECT_EQ(allocations.size(), 2);
}

TEST_F(BufferPoolTest, ABufferMayOutliveItsPool) {
  Buffer held = pool->acquire(100);
  pool->acquire(200);
  pool.reset();
  EXPECT_FALSE(allocations[0].expired());
  EXPECT_TRUE(allocations[1].expired());
  held.reset();
  EXPECT_TRUE(allocations[0].expired());
}

TEST_F(BufferPoolTest, OnlyBuffersThatHaveLainIdleAreFreedOnRequest) {
  const Buffer held = pool->acquire(100);
  pool->acquire(100);
  free_idle_buffers(std::chrono::hours(1));
  EXPECT_FALSE(allocations[1].expired());
  free_idle_buffers({});
  EXPECT_FALSE(allocations[0].expired());
  EXPECT_TRUE(allocations[1].expired());
}

TEST(BufferPool, IdleBuffersMakeWayWhenMemoryIsShort) {
  std::weak_ptr<void> only;
  BufferPool pool([&](std::size_t bytes) {
    if (!only.expired()) throw std::bad_alloc();
    Buffer buffer = allocate_host(bytes);
    only = buffer;
    return buffer;
  });
  pool.acquire(100);
  const Buffer larger = pool.acquire(200);
  EXPECT_NE(larger, nullptr);
  EXPECT_THROW(pool.acquire(200), std::bad_alloc);
}

TEST(BufferPool, NoBufferHasTwoUsersAtOnceEvenAsThePoolGoes) {
  const auto use = [](std::shared_ptr<BufferPool> pool, char mark) {
    std::mt19937 random(mark);
    std::deque<Buffer> held;
    const std::string marks(64, mark);
    for (int i = 0; i < 5000; ++i) {
      held.push_back(pool->acquire(marks.size() << random() % 3));
      marks.copy(static_cast<char*>(held.back().get()), marks.size());
      for (; held.size() > random() % 8 + 1; held.pop_front()) {
        ASSERT_EQ(std::memcmp(held.front().get(), marks.data(), marks.size()), 0);
      }
    }
    pool.reset();  // The last user's ends the pool, while others still give buffers back.
  };
  auto pool = std::make_shared<BufferPool>();
  const std::jthread first(use, pool, 'a');
  const std::jthread second(use, pool, 'b');
  const std::jthread third(use, std::move(pool), 'c');
}

TEST_F(BufferPoolTest, RowsAreAligned) {
  const OwnedPlane plane = pool->grid<std::uint8_t>({65, 3});
  EXPECT_EQ(plane.stride, 2 * row_alignment);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(plane.row(1)) % row_alignment, 0);
}

}  // namespace
}  // namespace cutwater
