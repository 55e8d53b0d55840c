#pragma once

#include <string_view>

#include "stages/common/kernel.hpp"
#include "stages/common/plane_choice.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Correlates each plane with a kernel, which is not flipped. Chroma is centred on 128.
struct Convolve {
  static constexpr std::string_view name = "convolve";

  /// Up to 31x31 weights within ±10^9. Required.
  Kernel<double> kernel;
  /// Not 0. By default the kernel's sum, or 1 if that is 0.
  double divisor = 1;
  /// Added to the luma after dividing; within ±65535.
  double offset = 0;
  PlaneChoice planes = PlaneChoice::all;

  bool has_whole_weights() const;

  static Convolve read(const Setting& setting);
  StageProperties properties() const { return {.reach = filter_reach(kernel.size, planes)}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Convolve&) const = default;
};

}  // namespace cutwater
