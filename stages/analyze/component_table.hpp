#pragma once

#include "core/picture/frame.hpp"

namespace cutwater {

/// The pixels from (left, top) up to, but not including, (right, bottom).
struct BoundingBox {
  int left, top, right, bottom;
};

/// A mask's largest connected components, in the back end's memory.
struct ComponentTable {
  static constexpr int capacity = 256;

  struct Row {
    int pixels;  ///< 0 in the rows after the last component.
    BoundingBox box;
  };

  MaskState state;  ///< A copy, to save a second read-back.
  /// The largest first. Those of equal size are in the order of their first pixels.
  Row rows[capacity];
};

}  // namespace cutwater
