#pragma once

#include "core/picture/picture.hpp"
#include "media/ffmpeg/handles.hpp"

struct SwsContext;

namespace cutwater::ingest {

/// Gets a software decoder's frames into pooled host memory as 8-bit 4:2:0: with no copy if they
/// are that already, else by conversion.
class HostPictures {
 public:
  explicit HostPictures(Allocator allocator) : pool_(std::move(allocator)) {}

  /// Does the work of a codec's `get_buffer2`, on any of its threads.
  int allocate(AVCodecContext& codec, AVFrame& frame, int flags);

  /// The planes of a frame in any pixel format. One thread at a time may call it.
  Picture planes_of(const AVFrame& frame);

 private:
  struct Conversion {
    Size size;
    int format = AV_PIX_FMT_NONE;
    bool full_range = false;

    bool operator==(const Conversion&) const = default;
  };

  bool is_pooled(const AVFrame& frame) const;
  Picture convert(const AVFrame& frame);

  BufferPool pool_;
  Conversion conversion_;
  std::shared_ptr<SwsContext> converter_;
};

/// The tags of a frame once it is YUV. RGB becomes full-range BT.601, as in JPEG.
ColorTags color_of(const AVFrame& frame);

/// Throws if a picture of this size is beyond the limit.
void check_size(Size size);

}  // namespace cutwater::ingest
