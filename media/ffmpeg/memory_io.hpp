#pragma once

#include <string>

extern "C" {
#include <libavformat/avio.h>
}

#include "core/base/owned.hpp"

namespace cutwater::ffmpeg {

/// Collects in memory what a muxer writes. It cannot seek.
class MemoryIo {
 public:
  MemoryIo();
  MemoryIo(const MemoryIo&) = delete;
  MemoryIo& operator=(const MemoryIo&) = delete;

  AVIOContext* context() const { return context_.get(); }
  /// What has been written since the last call.
  std::string take();

 private:
  static void free_context(AVIOContext* context);

  std::string bytes_;
  Owned<AVIOContext, free_context> context_;
};

}  // namespace cutwater::ffmpeg
