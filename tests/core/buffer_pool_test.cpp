#include "core/buffer_pool.hpp"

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

TEST_F(BufferPoolTest, RowsAreAligned) {
  const OwnedPlane plane = pool->grid<std::uint8_t>({65, 3});
  EXPECT_EQ(plane.stride, 2 * row_alignment);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(plane.row(1)) % row_alignment, 0);
}

}  // namespace
}  // namespace cutwater
