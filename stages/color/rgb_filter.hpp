#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/picture/geometry.hpp"
#include "stages/common/plane_choice.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// A linear map from a window of RGB pixels to one: what `color`, `adjust` and `rgb_kernel` are.
struct RgbFilter {
  Size window{1, 1};
  std::vector<double> weights;     ///< [out][in][row][column].
  std::array<double, 3> offset{};  ///< In levels from 0 to 255.

  bool operator==(const RgbFilter&) const = default;
};

/// Converting to RGB and back mixes the pixels that share a chroma sample.
inline constexpr int shared_chroma_reach = 1;

/// Multiplies each RGB pixel by a matrix.
struct Color {
  static constexpr std::string_view name = "color";

  /// From `matrix`, whose rows give red, green and blue, and `offset`. Default: no change.
  RgbFilter filter;

  static Color read(const Setting& setting);
  static StageProperties properties() { return {.reach = shared_chroma_reach}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Color&) const = default;
};

/// Scales and shifts red, green and blue alike.
struct Adjust {
  static constexpr std::string_view name = "adjust";

  /// From `gain`, by default 1, and `offset`, by default 0.
  RgbFilter filter;

  static Adjust read(const Setting& setting);
  static StageProperties properties() { return {.reach = shared_chroma_reach}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Adjust&) const = default;
};

/// The `convolve` stage with an `rgb_kernel`: three channels in and three out.
struct RgbConvolve {
  static constexpr std::string_view name = "convolve";

  /// From `rgb_kernel`, `divisor`, by default 1, and `offset`, by default 0.
  RgbFilter filter;

  static RgbConvolve read(const Setting& setting);
  StageProperties properties() const {
    return {.reach = filter_reach(filter.window, PlaneChoice::all) + shared_chroma_reach,
            .selecting_key = "rgb_kernel"};
  }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const RgbConvolve&) const = default;
};

/// A filter in fixed point, for pixels that are `FineRgb`.
struct FixedRgbFilter {
  explicit FixedRgbFilter(const RgbFilter& filter);

  std::vector<int> weights;
  std::array<std::int64_t, 3> bias{};
  int shift = 0;
  bool narrow = false;  ///< Whether every sum fits 32 bits.
};

}  // namespace cutwater
