#pragma once

#include <optional>

extern "C" {
#include <libswscale/swscale.h>
}

#include "media/ffmpeg/convert.hpp"

namespace cutwater::ffmpeg {

/// Converts pictures in host memory with libswscale.
class Scaler {
 public:
  /// The picture as RGB, as a player shows it.
  FramePtr to_rgb(const Picture& picture);
  /// The picture with the size and tags of the first one given here, for formats that cannot
  /// change.
  Picture like_first(const Picture& picture);
  /// Whether `like_first` would read its pixels. If not, they may lie on a GPU.
  bool must_convert(const Picture& picture) const {
    return first_size_ && (picture.size() != first_size_ || picture.color != first_tags_.color);
  }

 private:
  struct Side {
    Size size;
    int format = AV_PIX_FMT_NONE;
    ColorTags color;

    bool operator==(const Side&) const = default;
  };

  void convert(const Picture& picture, AVFrame& target, const ColorTags& target_color);
  void prepare(const Side& from, const Side& to);

  Owned<SwsContext, sws_freeContext> context_;
  Side from_;
  Side to_;
  std::optional<Size> first_size_;
  Picture first_tags_;
  BufferPool pool_;
};

}  // namespace cutwater::ffmpeg
