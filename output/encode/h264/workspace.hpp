#pragma once

#include <cstddef>

#include "output/encode/h264/coding/job.hpp"

/// Lays a job's arrays out in two buffers, on the host or on a GPU.
namespace cutwater::h264 {

/// Hands out one aligned array after another. With no buffer it only adds up their sizes.
class Arena {
 public:
  explicit Arena(void* buffer = nullptr) : start_(reinterpret_cast<std::uintptr_t>(buffer)) {}

  template <class T>
  T* take(std::size_t count) {
    constexpr std::size_t alignment = 256;
    const std::size_t offset = used_;
    used_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
    return reinterpret_cast<T*>(start_ + offset);
  }

  std::size_t used() const { return used_; }

 private:
  std::uintptr_t start_;
  std::size_t used_ = 0;
};

/// What lasts from one picture to the next. The job must have its `columns` and `rows`.
void lay_out_history(PictureJob& job, Arena& arena);

/// What a picture needs only while it is coded.
void lay_out_scratch(PictureJob& job, Arena& arena);

/// The most that a picture's slice can take.
constexpr std::size_t max_slice_words(const PictureJob& job) {
  return static_cast<std::size_t>(job.count()) * (MacroblockBits::capacity + 1) + 4;
}

}  // namespace cutwater::h264
