#include "output/encode/jpeg_encoder.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/log.hpp"
#include "media/ffmpeg/encoder_context.hpp"
#include "output/encode/jpeg/jpeg_conversion.hpp"
#include "output/encode/jpeg/nvjpeg.hpp"

namespace cutwater::output {
namespace {

/// FFmpeg's scale, at which its tables are about as coarse as libjpeg's at that quality.
int lambda_for(int quality) {
  const int percent = quality < 50 ? 5000 / std::max(quality, 1) : 200 - 2 * quality;
  return FF_QP2LAMBDA * std::clamp((percent + 4) / 8, 1, 31);
}

class FfmpegJpegEncoder final : public JpegEncoder {
 public:
  const char* name() const override { return "mjpeg"; }

  std::string encode(const Picture& picture, const JpegOptions& options) override {
    const Picture converted = convert(picture, plan_jpeg(picture.size(), options));
    const ffmpeg::FramePtr frame =
        ffmpeg::view_of(converted, converted.size(), AV_PIX_FMT_YUVJ420P);
    if (!encoder_ || size_ != converted.size() || sample_aspect_ != converted.sample_aspect) {
      // RTP/JPEG needs the standard Huffman tables and two quantisation tables.
      encoder_.emplace("mjpeg", *frame, Ratio{25, 1},
                       ffmpeg::OptionMap{{"flags", "+qscale"},
                                         {"qmin", "1"},
                                         {"huffman", "default"},
                                         {"force_duplicated_matrix", "1"}});
      size_ = converted.size();
      sample_aspect_ = converted.sample_aspect;
    }
    frame->pts = next_pts_++;
    frame->quality = lambda_for(options.quality);
    return encoder_->encode_still(*frame);
  }

 private:
  Picture convert(const Picture& picture, const JpegPlan& plan) {
    Picture converted = plan.blank_for(picture, pool_);
    const JpegConversion conversion(picture, converted, plan.shrink);
    const Size blocks = conversion.blocks();
    for (int y = 0; y < blocks.height; ++y) {
      for (int x = 0; x < blocks.width; ++x) conversion(x, y);
    }
    return converted;
  }

  BufferPool pool_;
  std::optional<ffmpeg::EncoderContext> encoder_;
  Size size_;
  Ratio sample_aspect_;
  std::int64_t next_pts_ = 0;
};

bool uses_nvjpeg(std::optional<int> cuda_device) { return cuda_device && !nvjpeg_problem(); }

}  // namespace

std::unique_ptr<JpegEncoder> JpegEncoder::open(std::optional<int> cuda_device) {
  if (uses_nvjpeg(cuda_device)) return open_nvjpeg(*cuda_device);
  if (cuda_device) {
    static std::once_flag once;
    std::call_once(once, [] { log::warning("JPEG is encoded on the CPU: {}", *nvjpeg_problem()); });
  }
  return std::make_unique<FfmpegJpegEncoder>();
}

Memory JpegEncoder::memory(std::optional<int> cuda_device) {
  return uses_nvjpeg(cuda_device) ? Memory::device : Memory::host;
}

}  // namespace cutwater::output
