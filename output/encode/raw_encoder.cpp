#include <cstring>

#include <gst/video/video.h>

#include "media/ffmpeg/scaler.hpp"
#include "output/encode/encoder.hpp"

namespace cutwater::output {
namespace {

std::string pack(const Picture& picture) {
  GstVideoInfo layout;
  gst_video_info_set_format(&layout, GST_VIDEO_FORMAT_I420, picture.size().width,
                            picture.size().height);
  std::string bytes(layout.size, '\0');
  int index = 0;
  for (const Plane& plane : {Plane(picture.y), Plane(picture.cb), Plane(picture.cr)}) {
    char* row = bytes.data() + layout.offset[index];
    for (int y = 0; y < plane.height; ++y, row += layout.stride[index]) {
      std::memcpy(row, plane.row(y), plane.width);
    }
    ++index;
  }
  return bytes;
}

class RawEncoder final : public Encoder {
 public:
  const char* name() const override { return "raw"; }

  std::vector<Packet> encode(const Picture& picture, const Timing& timing, bool) override {
    if (!format_) {
      format_ = std::make_shared<const StreamFormat>(StreamFormat{
          CodecId::raw, picture.size(), picture.color, picture.sample_aspect, timing.frame_rate});
    }
    return {{.format = format_,
             .payload = Payload(pack(scaler_.like_first(picture))),
             .pts = timing.time,
             .dts = timing.time,
             .keyframe = true}};
  }

  void close() override {}

 private:
  ffmpeg::Scaler scaler_;
  std::shared_ptr<const StreamFormat> format_;
};

}  // namespace

std::unique_ptr<Encoder> make_raw_encoder() { return std::make_unique<RawEncoder>(); }

}  // namespace cutwater::output
