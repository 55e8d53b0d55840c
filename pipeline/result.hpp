#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/picture/frame.hpp"

namespace cutwater {

/// What an output shows. The mask comes as a full-range grey picture.
enum class View { picture, mask };

/// One T for each view in each memory.
template <class T>
class PerView {
 public:
  T& operator()(View view, Memory memory) { return items_[index(view, memory)]; }
  const T& operator()(View view, Memory memory) const { return items_[index(view, memory)]; }

 private:
  static std::size_t index(View view, Memory memory) {
    return 2 * static_cast<std::size_t>(view) + static_cast<std::size_t>(memory);
  }

  std::array<T, 4> items_{};
};

/// The pictures that somebody will use; no other is downloaded. The CPU has only host memory.
struct Wanted : PerView<bool> {
  bool frame = false;  ///< The whole frame as it left the stages, to go through more of them.
};

/// A frame after its last stage. Its pictures are complete and stay valid while a copy is held.
struct Result {
  Timing timing;
  PerView<std::optional<Picture>> pictures;  ///< Those that were wanted when the frame started.
  std::optional<Findings> findings;
  std::vector<Solve> solves;
  std::optional<Frame> frame;  ///< If it was wanted. Its planes are in the back end's memory.
  std::optional<Components> components;
};

}  // namespace cutwater
