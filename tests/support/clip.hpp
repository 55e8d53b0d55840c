#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/picture/geometry.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::test {

enum class Codec { h264, h265, mjpeg };

/// Footage for ffmpeg to make.
struct Footage {
  Codec codec = Codec::h264;
  Size size{320, 240};
  int frame_rate = 25;
  int frames = 50;
  int keyframe_interval = 10;
  int b_frames = 0;
  std::string source = "testsrc2";  ///< An FFmpeg filter graph; it is scaled to `size`.
  Command options;                  ///< Further output options, which win.
};

/// Writes the footage in the container that the file's extension names, and returns `file`.
std::filesystem::path write_footage(const std::filesystem::path& file, const Footage& footage = {});

/// Encoded frames in memory, as a camera sends them: H.264 and H.265 in Annex B form.
struct Clip {
  struct Packet {
    std::string bytes;
    Duration shown_at{};  ///< From the start of the clip.
  };

  static std::shared_ptr<const Clip> load(const std::filesystem::path& file);
  static std::shared_ptr<const Clip> make(const Footage& footage = {});

  Codec codec = Codec::h264;
  Size size;
  Duration frame_interval{};
  std::vector<Packet> packets;  ///< In decoding order.
};

}  // namespace cutwater::test
