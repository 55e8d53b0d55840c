#pragma once

#include <array>
#include <atomic>
#include <deque>

#include "bench/load/plan.hpp"
#include "core/picture/picture.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::bench {

/// Cameras that loop one H.264 clip over RTSP on loopback. Their frames, and their keyframes, are
/// spread evenly in time. For viewers, each frame carries its number in a corner, as a bar code.
class Cameras {
 public:
  static constexpr int frame_rate = 30;

  explicit Cameras(const Plan& plan);

  std::string url(int camera) const { return cameras_[camera].url(); }
  /// When the first camera last sent this picture, if its bar code is still legible. Any thread
  /// may call it.
  std::optional<Clock::time_point> sent_at(const Picture& picture) const;

 private:
  static constexpr int code_bits = 8;

  static std::shared_ptr<const test::Clip> encode(const Plan& plan);

  std::array<std::atomic<Clock::time_point>, 1 << code_bits> sent_{};
  std::deque<test::TestCamera> cameras_;
};

}  // namespace cutwater::bench
