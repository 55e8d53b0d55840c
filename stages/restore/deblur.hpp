#pragma once

#include <string_view>

#include "stages/common/kernel.hpp"
#include "stages/restore/solver/stopping.hpp"

namespace cutwater {

class Setting;

/// Undoes a known blur K of the luma: solves (K'K + damping I) x = K' picture + damping picture.
struct Deblur {
  static constexpr std::string_view name = "deblur";

  /// The blur as `convolve` would make it, already divided by its sum. Required.
  Kernel<double> kernel;
  /// How strongly the result is held to the picture, which keeps noise down; 10^-6 to 1000.
  double damping = 0.01;
  solver::Stopping stopping;

  int reach() const;

  static Deblur read(const Setting& setting);
  bool operator==(const Deblur&) const = default;
};

}  // namespace cutwater
