#include <algorithm>
#include <cmath>

#include "output/encode/encoder.hpp"
#include "output/encode/jpeg/jpeg_conversion.hpp"
#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::output {
namespace {

/// RTP/JPEG's header gives each side in a byte, in units of 8 pixels.
constexpr JpegOptions rtp_limits{.max_side = 255 * 8, .side_multiple = 8};

class MjpegEncoder final : public Encoder {
 public:
  MjpegEncoder(const Encoding& encoding, std::optional<int> cuda_device)
      : bitrate_(encoding.bitrate),
        cuda_device_(cuda_device),
        options_(encoding.rtp_jpeg ? rtp_limits : JpegOptions{}),
        quality_(options_.quality) {}

  Memory memory() const override { return JpegEncoder::memory(cuda_device_); }
  const char* name() const override { return jpeg_->name(); }

  std::vector<Packet> encode(const Picture& picture, const Timing& timing, bool) override {
    if (!jpeg_) jpeg_ = JpegEncoder::open(cuda_device_);
    const StreamFormat format{CodecId::mjpeg, plan_jpeg(picture.size(), options_).size, jpeg_color,
                              picture.sample_aspect, timing.frame_rate};
    if (!format_ || !can_continue(*format_, format)) {
      format_ = std::make_shared<const StreamFormat>(format);
    }
    const Payload jpeg(jpeg_->encode(picture, options_));
    if (bitrate_) steer(8.0 * jpeg.size() * timing.frame_rate.value() / *bitrate_);
    return {{.format = format_,
             .payload = jpeg,
             .pts = timing.time,
             .dts = timing.time,
             .keyframe = true}};
  }

  void close() override { jpeg_.reset(); }

 private:
  /// `excess` is the last frame's size over its share of the bitrate.
  void steer(double excess) {
    constexpr double steps_per_doubling = 6;
    quality_ = std::clamp(quality_ - steps_per_doubling * std::log2(excess), 5.0, 95.0);
    options_.quality = static_cast<int>(std::lround(quality_));
  }

  const std::optional<std::int64_t> bitrate_;
  const std::optional<int> cuda_device_;
  JpegOptions options_;
  double quality_;
  std::unique_ptr<JpegEncoder> jpeg_;
  std::shared_ptr<const StreamFormat> format_;
};

}  // namespace

std::unique_ptr<Encoder> make_mjpeg_encoder(const Encoding& encoding,
                                            std::optional<int> cuda_device) {
  return std::make_unique<MjpegEncoder>(encoding, cuda_device);
}

}  // namespace cutwater::output
