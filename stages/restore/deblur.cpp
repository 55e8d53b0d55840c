#include "stages/restore/deblur.hpp"

#include <algorithm>
#include <cmath>

#include "core/settings/setting.hpp"
#include "stages/common/kernel.hpp"

namespace cutwater {
namespace {

/// Of the weights' magnitudes over their sum. Beyond it, single precision loses the picture.
constexpr double max_gain = 100;

Kernel<double> read_blur(const Setting& setting) {
  Kernel<double> kernel = read_kernel(setting);
  double sum = 0;
  double magnitude = 0;
  for (const double weight : kernel.weights) {
    sum += weight;
    magnitude += std::abs(weight);
  }
  if (magnitude >= max_gain * std::abs(sum)) {
    setting.fail(
        "the weights sum to 0, or nearly, so this is not a blur; give the kernel that blurred the "
        "picture, such as [[1, 2, 1], [2, 4, 2], [1, 2, 1]]");
  }
  for (double& weight : kernel.weights) weight /= sum;
  return kernel;
}

}  // namespace

StageProperties Deblur::properties() const {
  // A pixel causes ringing at the frequencies that K removes. That fades by a factor of e within
  // slope / sqrt(damping) pixels, and the weights' mean offset bounds the slope of K's spectrum.
  const auto [width, height] = kernel.size;
  const Size radius{width / 2, height / 2};
  double across = 0;
  double down = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      across += std::abs(kernel.at(x, y) * (x - radius.width));
      down += std::abs(kernel.at(x, y) * (y - radius.height));
    }
  }
  const double ringing = std::log(2 * 255) * std::max(across, down) / std::sqrt(damping);
  const double pixels = std::max(width, height) - 1 + std::ceil(ringing);
  return {.reach = static_cast<int>(std::min<double>(pixels, max_picture_side))};
}

Deblur Deblur::read(const Setting& setting) {
  setting.allow_keys({"kernel", "damping", "tolerance", "max_iterations"});
  Deblur deblur{.kernel = read_blur(setting.require("kernel")),
                .stopping = solver::Stopping::read(setting)};
  if (const auto damping = setting.find("damping")) deblur.damping = damping->number(1e-6, 1000);
  return deblur;
}

}  // namespace cutwater
