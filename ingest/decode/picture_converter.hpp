#pragma once

#include <deque>
#include <vector>

#include "ingest/decode/display_filter.hpp"
#include "ingest/decode/host_pictures.hpp"
#include "ingest/decode/nvdec.hpp"
#include "ingest/time/stream_clock.hpp"

namespace cutwater::ingest {

enum class Damage {
  none,
  inherited,  ///< It may depend on a damaged frame.
  own,        ///< Its own data is damaged.
};

struct DecodedFrame {
  Picture picture;
  SourceTime time;
  Damage damage = Damage::none;
  bool by_nvdec = false;
};

/// Makes a codec's frames into pictures as a player would show them. It belongs to one thread.
class PictureConverter {
 public:
  PictureConverter(std::shared_ptr<const StreamFormat> format, HostPictures& host)
      : format_(std::move(format)), host_(host) {}

  /// Fills in the picture of `decoded` and appends it to `out`, now or with the next frame.
  /// `nvdec` is needed for a frame that lies in one of its surfaces.
  void add(ffmpeg::FramePtr frame, Nvdec* nvdec, DecodedFrame decoded,
           std::vector<DecodedFrame>& out);
  /// Appends the frame that is held back, if there is one.
  void finish(std::vector<DecodedFrame>& out);

 private:
  void take_filtered(std::vector<DecodedFrame>& out);

  std::shared_ptr<const StreamFormat> format_;
  HostPictures& host_;
  DisplayHints hints_;
  std::optional<DisplayFilter> filter_;
  std::deque<DecodedFrame> in_filter_;
};

}  // namespace cutwater::ingest
