#include "bench/load/cameras.hpp"

#include <cmath>
#include <numbers>

#include <fmt/core.h>

namespace cutwater::bench {
namespace {

constexpr int keyframe_interval = 64;
constexpr int cell = 16;                  ///< The side of one square of the bar code.
constexpr double bits_per_pixel = 0.065;  ///< 4 Mbit/s at 1080p30.

/// Two rows of squares: the bits of the frame's number, and below them their opposites.
std::string bar_code_filters(int bits) {
  std::string filters = fmt::format(",drawbox=0:0:{}:{}:black:t=fill", bits * cell, 2 * cell);
  for (int bit = 0; bit < bits; ++bit) {
    for (int row = 0; row < 2; ++row) {
      filters +=
          fmt::format(",drawbox={0}:{1}:{2}:{2}:white:t=fill:enable='mod(floor(n/{3})+{4},2)'",
                      bit * cell, row * cell, cell, 1 << bit, row);
    }
  }
  return filters;
}

}  // namespace

Cameras::Cameras(const Plan& plan) {
  const auto clip = encode(plan);
  const Clock::time_point now = Clock::now();
  for (int camera = 0; camera < plan.cameras; ++camera) {
    // Multiples of the golden ratio spread evenly within a frame, however many there are.
    const int whole = camera * keyframe_interval / plan.cameras;
    const double frames = whole + std::fmod(camera * std::numbers::phi, 1);
    test::CameraOptions options{.phase = now + from_seconds(frames / frame_rate),
                                .cycle = keyframe_interval * clip->frame_interval};
    if (camera == 0)
      options.on_send = [this](std::size_t index) { sent_.at(index) = Clock::now(); };
    cameras_.emplace_back(clip, std::move(options));
  }
}

std::shared_ptr<const test::Clip> Cameras::encode(const Plan& plan) {
  const std::string filters =
      fmt::format("scale={}:{},format=yuv420p{}", plan.size.width, plan.size.height,
                  plan.viewers ? bar_code_filters(code_bits) : "");
  const std::string bitrate = fmt::format("{:.0f}", bits_per_pixel * plan.size.area() * frame_rate);
  const test::TempFolder folder;
  // Slower footage is sped up, since repeated frames would be too easy.
  // clang-format off
  test::output_of({"ffmpeg", "-v", "error", "-stream_loop", "-1", "-r", std::to_string(frame_rate),
                   "-i", plan.footage, "-an", "-vf", filters, "-fps_mode", "passthrough",
                   "-frames:v", std::to_string(1 << code_bits),
                   "-c:v", "libx264", "-preset", "veryfast", "-bf", "0", "-sc_threshold", "0",
                   "-g", std::to_string(keyframe_interval),
                   "-b:v", bitrate, "-maxrate", bitrate, "-bufsize", bitrate, folder / "clip.ts"});
  // clang-format on
  return test::Clip::load(folder / "clip.ts");
}

std::optional<Clock::time_point> Cameras::sent_at(const Picture& picture) const {
  if (picture.y.width < code_bits * cell || picture.y.height < 2 * cell) return std::nullopt;
  std::size_t index = 0;
  for (int bit = 0; bit < code_bits; ++bit) {
    const int x = bit * cell + cell / 2;
    const int contrast = picture.y.at(x, cell / 2) - picture.y.at(x, cell + cell / 2);
    if (std::abs(contrast) < 150) return std::nullopt;
    if (contrast > 0) index |= 1U << bit;
  }
  return sent_[index].load();
}

}  // namespace cutwater::bench
