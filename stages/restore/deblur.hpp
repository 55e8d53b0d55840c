#pragma once

#include <string_view>

#include "stages/common/kernel.hpp"
#include "stages/restore/solver/stopping.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Undoes a known blur K of the luma: solves (K'K + damping I) x = K' picture + damping picture.
struct Deblur {
  static constexpr std::string_view name = "deblur";

  /// The blur as `convolve` would make it, already divided by its sum. Required.
  Kernel<double> kernel;
  /// How strongly the result is held to the picture, which keeps noise down; 10^-6 to 1000.
  double damping = 0.01;
  solver::Stopping stopping;

  static Deblur read(const Setting& setting);
  StageProperties properties() const;
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Deblur&) const = default;
};

}  // namespace cutwater
