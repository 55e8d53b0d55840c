#pragma once

#include <string_view>

#include "core/picture/geometry.hpp"
#include "stages/common/plane_choice.hpp"
#include "stages/stage.hpp"

namespace cutwater {

struct Convolve;

/// Blurs with the weights of OpenCV's getGaussianKernel.
struct Gaussian {
  static constexpr std::string_view name = "gaussian";

  /// Odd, up to 31 each way.
  Size size{3, 3};
  /// In pixels, up to 1000. With 0, each direction's follows from its size.
  double sigma = 0;
  PlaneChoice planes = PlaneChoice::all;

  Convolve as_convolve() const;

  static Gaussian read(const Setting& setting);
  StageProperties properties() const { return {.reach = filter_reach(size, planes)}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Gaussian&) const = default;
};

}  // namespace cutwater
