#pragma once

#include <optional>

extern "C" {
#include <libswscale/swscale.h>
}

#include "output/av/av.hpp"

namespace cutwater::output::av {

/// Converts pictures in host memory with libswscale.
class Scaler {
 public:
  /// The picture as RGB, as a player shows it.
  Frame to_rgb(const Picture& picture);
  /// The picture with the size and tags of the first one given here, for formats that cannot
  /// change.
  Picture like_first(const Picture& picture);

 private:
  void convert(const Picture& picture, AVFrame& target, const ColorTags& target_color);

  Owned<SwsContext, sws_freeContext> context_;
  std::optional<Size> first_size_;
  Picture first_tags_;
  BufferPool pool_;
};

}  // namespace cutwater::output::av
