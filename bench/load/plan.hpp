#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/picture/geometry.hpp"

namespace cutwater::bench {

/// What to put the daemon through. Stages and outputs are items of a config's lists, in YAML.
struct Plan {
  std::filesystem::path program;
  std::filesystem::path footage = "/usr/share/doc/opencv-doc/examples/data/vtest.avi";
  int cameras = 1;
  Size size{1920, 1080};
  std::string device = "auto";
  std::string decoder = "auto";
  std::vector<std::string> stages;
  std::vector<std::string> outputs;
  bool zone = false;
  bool viewers = false;    ///< One for each camera's RTSP output.
  bool ffmpeg = true;      ///< With viewers, ffmpeg then relays the same cameras.
  int hls_viewers = 0;     ///< Of the first camera's `hls` output.
  bool copy_peer = false;  ///< ffmpeg then records the same cameras without re-encoding.
  bool restart = false;    ///< The daemon is started again, with the scenes that it has saved.
  double settle_seconds = 3;
  double window_seconds = 60;
};

}  // namespace cutwater::bench
