#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cutwater::output {

struct EncoderReport {
  std::string name;   ///< `x264`, `builtin`, `mjpeg`, `nvenc` or `nvjpeg`.
  std::string codec;  ///< `h264` or `mjpeg`.
  /// Why it does not open; none if it encoded a picture.
  std::optional<std::string> problem;
};

/// Tries the encoders of that GPU, or without one those of the CPU.
std::vector<EncoderReport> probe_encoders(std::optional<int> cuda_device);

}  // namespace cutwater::output
