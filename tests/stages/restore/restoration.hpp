#pragma once

#include <string>
#include <vector>

#include "tests/stages/harness.hpp"

/// What the tests of `diffuse`, `inpaint` and `deblur` share.
namespace cutwater::test {

/// A plane in real arithmetic.
struct Field {
  explicit Field(Plane plane);

  /// The border repeats the edge.
  int index(int x, int y) const {
    return clamp(y, 0, size.height - 1) * size.width + clamp(x, 0, size.width - 1);
  }
  double at(int x, int y) const { return values[index(x, y)]; }

  OwnedPlane rounded() const;
  /// How far the worst sample is from this, once this has saturated.
  double worst_error_of(Plane plane) const;

  Size size;
  std::vector<double> values;
};

void for_each_position(Size size, const std::function<void(int x, int y)>& visit);

/// The first frame of the sample footage, at its own 768x576.
Picture car_park();

/// In decibels.
double psnr(Plane actual, Plane truth);

/// Expects that reading the stages fails with `why` in the message.
void expect_refused(const std::string& yaml, const std::string& why);

}  // namespace cutwater::test
