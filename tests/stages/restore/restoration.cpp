#include "tests/stages/restore/restoration.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "tests/cuts/footage.hpp"

namespace cutwater::test {

Field::Field(Plane plane) : size(plane.size()) {
  for_each_position(size, [&](int x, int y) { values.push_back(plane.at(x, y)); });
}

OwnedPlane Field::rounded() const {
  return paint(size, [&](int x, int y) { return clamp(std::lround(at(x, y)), 0, 255); });
}

double Field::worst_error_of(Plane plane) const {
  double worst = 0;
  for_each_position(size, [&](int x, int y) {
    worst = std::max(worst, std::abs(plane.at(x, y) - std::clamp(at(x, y), 0.0, 255.0)));
  });
  return worst;
}

void for_each_position(Size size, const std::function<void(int x, int y)>& visit) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) visit(x, y);
  }
}

Picture car_park() { return footage_frames({sample_footage(), {768, 576}, 10, 0, 1})[0].picture; }

double psnr(Plane actual, Plane truth) {
  double squares = 0;
  for_each_position(truth.size(), [&](int x, int y) {
    squares += std::pow(actual.at(x, y) - truth.at(x, y), 2);
  });
  return 10 * std::log10(255.0 * 255 * truth.size().area() / squares);
}

void expect_refused(const std::string& yaml, const std::string& why) {
  EXPECT_THAT([&] { stages_from(yaml); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr(why)))
      << yaml;
}

}  // namespace cutwater::test
