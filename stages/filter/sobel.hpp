#pragma once

#include <string_view>

#include "stages/stage.hpp"

namespace cutwater {

/// Replaces the picture with the edges of its luma, in full-range grey.
struct Sobel {
  static constexpr std::string_view name = "sobel";

  enum class Norm {
    mean,  ///< (|gx| + |gy|) / 2
    l1,    ///< |gx| + |gy|
    l2,    ///< The root of the squares.
  };

  Norm norm = Norm::mean;

  static Sobel read(const Setting& setting);
  static StageProperties properties() { return {.reach = 1}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Sobel&) const = default;
};

}  // namespace cutwater
