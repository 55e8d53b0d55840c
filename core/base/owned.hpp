#pragma once

#include <memory>

namespace cutwater {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const noexcept {
    // FFmpeg's functions take the pointer's address, to clear it.
    if constexpr (requires { Release(handle); }) {
      Release(handle);
    } else {
      Release(&handle);
    }
  }
};

/// The one owner of a C library's handle, which `Release` frees.
template <class T, auto Release>
using Owned = std::unique_ptr<T, Releaser<Release>>;

}  // namespace cutwater
