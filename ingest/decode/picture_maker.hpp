#pragma once

#include <deque>
#include <vector>

#include "ingest/decode/display_filter.hpp"
#include "ingest/decode/host_pictures.hpp"
#include "ingest/decode/nvdec.hpp"
#include "ingest/decode/stream_clock.hpp"

namespace cutwater::ingest {

enum class Damage {
  none,
  inherited,  ///< A frame since the last keyframe was damaged.
  own,
};

struct Decoded {
  Picture picture;
  Stamp stamp;
  Damage damage = Damage::none;
  bool by_nvdec = false;
};

/// Makes a codec's frames into pictures as a player would show them. It belongs to one thread.
class PictureMaker {
 public:
  PictureMaker(std::shared_ptr<const StreamFormat> format, HostPictures& host)
      : format_(std::move(format)), host_(host) {}

  /// Fills in the picture of `decoded` and appends it to `out`, now or with the next frame.
  /// `nvdec` is needed for a frame that lies in one of its surfaces.
  void add(ffmpeg::FramePtr frame, Nvdec* nvdec, Decoded decoded, std::vector<Decoded>& out);
  /// Appends the frame that is held back, if there is one.
  void finish(std::vector<Decoded>& out);

 private:
  void take_filtered(std::vector<Decoded>& out);

  std::shared_ptr<const StreamFormat> format_;
  HostPictures& host_;
  DisplayHints hints_;
  std::optional<DisplayFilter> filter_;
  std::deque<Decoded> in_filter_;
};

}  // namespace cutwater::ingest
