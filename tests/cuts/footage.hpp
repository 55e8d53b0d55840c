#pragma once

#include <filesystem>
#include <vector>

#include "core/picture/frame.hpp"
#include "stages/segment/graphcut.hpp"
#include "tests/cuts/graphs.hpp"

namespace cutwater::test {

/// People crossing a car park: OpenCV's `vtest.avi`, or what CUTWATER_TEST_FOOTAGE names.
std::filesystem::path sample_footage();

/// Which frames of a video to take.
struct Excerpt {
  std::filesystem::path video;
  Size size;  ///< Frames are scaled to this.
  int fps;    ///< The rate that the stage is told; no frame is added or dropped for it.
  int first;  ///< The frames before this one only teach the model.
  int count;
};

/// Every frame up to the end of the excerpt. The `ffmpeg` program decodes the video.
std::vector<Frame> footage_frames(const Excerpt& excerpt);

/// The graphs that the `graphcut` stage cuts on the CPU.
std::vector<OwnedCutGraph> footage_graphs(const Excerpt& excerpt, const Graphcut& settings = {});

}  // namespace cutwater::test
