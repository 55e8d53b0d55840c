#include "stages/filter/gaussian.hpp"

#include <opencv2/imgproc.hpp>

#include "cpu/engine/context.hpp"
#include "stages/filter/linear_step.hpp"

namespace cutwater::cpu {
namespace {

struct OpenCvBlur {
  Size size;

  /// OpenCV rounds weights to 8 bits, which is exact only for these kernels.
  static bool is_exact(const Gaussian& gaussian) {
    return gaussian.sigma == 0 && gaussian.size.width <= 7 && gaussian.size.height <= 7;
  }

  void apply(Plane from, Plane to, ColorComponent /*component*/, Context& /*context*/) const {
    const auto view = [](Plane plane) {
      return cv::Mat(plane.height, plane.width, CV_8U, plane.data, plane.stride);
    };
    cv::GaussianBlur(view(from), view(to), {size.width, size.height}, 0, 0, cv::BORDER_REPLICATE);
  }
};

}  // namespace

template <>
std::unique_ptr<Step> make_step(const Gaussian& settings) {
  if (!OpenCvBlur::is_exact(settings)) return make_step(settings.as_convolve());
  return linear_step<Context>(OpenCvBlur{settings.size}, settings.planes);
}

}  // namespace cutwater::cpu
