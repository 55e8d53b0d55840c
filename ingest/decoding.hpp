#pragma once

#include <optional>
#include <string>

#include "core/picture/buffer_pool.hpp"
#include "core/picture/geometry.hpp"

namespace cutwater::ingest {

/// Software takes over what NVDEC cannot decode under both `automatic` and `nvdec`.
enum class DecoderChoice { automatic, nvdec, software };

/// Where decoded pictures go: a Processor's `host_allocator()` and `cuda_device()`.
struct DecodeTarget {
  Allocator host_allocator = allocate_host;
  std::optional<int> cuda_device;  ///< NVDEC is used only if this is set.
};

/// What a source sends and how it is decoded.
struct StreamInfo {
  std::string codec;         ///< FFmpeg's name: `h264`, `hevc`, `mjpeg`...
  std::string decoder;       ///< `nvdec`, `software`, or `none` while no pictures are wanted.
  std::string why_software;  ///< Set if NVDEC was wanted and is not in use.
  Size size;                 ///< Of the pictures as delivered, after any rotation.
  Ratio frame_rate;

  bool operator==(const StreamInfo&) const = default;
};

}  // namespace cutwater::ingest
