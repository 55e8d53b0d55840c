#pragma once

#include <string>

#include "core/picture/geometry.hpp"

namespace cutwater::ingest {

/// What a source sends and how it is decoded.
struct StreamInfo {
  std::string codec;         ///< FFmpeg's name: `h264`, `hevc`, `mjpeg`...
  std::string decoder;       ///< `nvdec` or `software`.
  std::string why_software;  ///< Set if NVDEC was wanted and is not in use.
  Size size;                 ///< Of the pictures as delivered, after any rotation.
  Ratio frame_rate;

  bool operator==(const StreamInfo&) const = default;
};

}  // namespace cutwater::ingest
