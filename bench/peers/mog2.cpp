#include "bench/peers/mog2.hpp"

#include <cstring>
#include <ctime>

#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>

namespace cutwater::bench {
namespace {

cv::Mat to_bgr(const Picture& picture) {
  cv::Mat planes(picture.y.height * 3 / 2, picture.y.width, CV_8U);
  std::uint8_t* next = planes.data;
  for (const Plane plane : {picture.y, picture.cb, picture.cr}) {
    for (int y = 0; y < plane.height; ++y, next += plane.width)
      std::memcpy(next, plane.row(y), plane.width);
  }
  cv::Mat bgr;
  cv::cvtColor(planes, bgr, cv::COLOR_YUV2BGR_I420);
  return bgr;
}

}  // namespace

Peer time_mog2(std::span<const Frame> frames, int untimed) {
  cv::setNumThreads(0);
  const auto model = cv::createBackgroundSubtractorMOG2();
  cv::Mat mask;
  std::clock_t spent = 0;
  for (int index = 0; index < std::ssize(frames); ++index) {
    const cv::Mat picture = to_bgr(frames[index].picture);
    const std::clock_t started = std::clock();
    model->apply(picture, mask);
    if (index >= untimed) spent += std::clock() - started;
  }
  return {"OpenCV's MOG2", 1e3 * spent / CLOCKS_PER_SEC / (std::ssize(frames) - untimed)};
}

}  // namespace cutwater::bench
