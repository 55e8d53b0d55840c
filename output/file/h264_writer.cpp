#include "core/base/atomic_file.hpp"
#include "media/ffmpeg/muxer.hpp"
#include "media/ffmpeg/scaler.hpp"
#include "output/encode/h264_encoder.hpp"
#include "output/file/writers.hpp"

namespace cutwater::output {
namespace {

class H264Writer final : public PictureWriter {
 public:
  H264Writer(const FileTarget& target, std::string container)
      : PictureWriter(target.view),
        draft_(target.path, target.overwrite),
        destination_{.container = std::move(container),
                     .url = "file:" + draft_.path().string(),
                     .action = "write " + target.path},
        encoder_(make_h264_encoder({}, H264Use::file, target.cuda_device)) {}

  void finish() override {
    mux(encoder_->drain());
    if (!muxer_) return;
    muxer_->finish();
    draft_.publish();
  }

 private:
  void write_picture(const Picture& picture, const Timing& timing) override {
    // The file has one set of headers, so the encoder must meet no change.
    if (!frame_rate_) frame_rate_ = timing.frame_rate;
    mux(encoder_->encode(scaler_.like_first(picture),
                         {.time = timing.time, .frame_rate = *frame_rate_}, false));
  }

  void mux(const std::vector<Packet>& packets) {
    for (const Packet& packet : packets) {
      if (!muxer_) muxer_.emplace(destination_, *packet.format);
      muxer_->write(packet);
    }
  }

  AtomicFile draft_;
  ffmpeg::Muxer::Target destination_;
  ffmpeg::Scaler scaler_;
  std::optional<Ratio> frame_rate_;
  std::unique_ptr<H264Encoder> encoder_;
  std::optional<ffmpeg::Muxer> muxer_;
};

}  // namespace

std::unique_ptr<FileWriter> open_h264_writer(const FileTarget& target, std::string container) {
  return std::make_unique<H264Writer>(target, std::move(container));
}

}  // namespace cutwater::output
