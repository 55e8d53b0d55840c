#pragma once

#include <string_view>

namespace cutwater {

class Setting;

/// Replaces the picture with the edges of its luma, in full-range grey.
struct Sobel {
  static constexpr std::string_view name = "sobel";

  enum class Norm {
    mean,  ///< (|gx| + |gy|) / 2
    l1,    ///< |gx| + |gy|
    l2,    ///< The root of the squares.
  };

  Norm norm = Norm::mean;

  static int reach() { return 1; }

  static Sobel read(const Setting& setting);
  bool operator==(const Sobel&) const = default;
};

}  // namespace cutwater
