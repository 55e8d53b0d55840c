#include <deque>

#include <fmt/core.h>

#include "core/base/atomic_file.hpp"
#include "core/settings/text.hpp"
#include "media/ffmpeg/encoder_context.hpp"
#include "media/ffmpeg/scaler.hpp"
#include "output/encode/jpeg_encoder.hpp"
#include "output/file/writers.hpp"

namespace cutwater::output {
namespace {

constexpr JpegOptions file_quality{.quality = 92};

class ImageWriter final : public PictureWriter {
 public:
  ImageWriter(const FileTarget& target, ImageFormat format)
      : PictureWriter(target),
        jpeg_(format == ImageFormat::jpeg ? JpegEncoder::open(std::nullopt) : nullptr) {}

  void finish(bool partial) override {
    for (; !drafts_.empty(); drafts_.pop_back()) publish(drafts_.back(), partial);
  }

 private:
  void write_picture(const Picture& picture, const Timing&) override {
    const std::string path = frame_path(target().path, drafts_.size() + 1);
    if (!drafts_.empty() && path == target().path) {
      throw UsageError(fmt::format("the input has several frames, so the name {} needs {} in it",
                                   path, frame_placeholder));
    }
    target().check_name(path);
    const AtomicFile& draft = drafts_.emplace_back(path, target().overwrite);
    draft.open().append(jpeg_ ? jpeg_->encode(picture, file_quality) : encode_png(picture));
  }

  std::string encode_png(const Picture& picture) {
    const ffmpeg::FramePtr frame = target().encoding.view == View::mask
                                       ? ffmpeg::view_of(picture, picture.size(), AV_PIX_FMT_GRAY8)
                                       : scaler_.to_rgb(picture);
    return ffmpeg::EncoderContext("png", *frame, {},
                                  {{"pred", "paeth"}, {"compression_level", "3"}})
        .encode_still(*frame);
  }

  std::unique_ptr<JpegEncoder> jpeg_;
  ffmpeg::Scaler scaler_;
  std::deque<AtomicFile> drafts_;
};

}  // namespace

std::string frame_path(std::string pattern, std::size_t number) {
  return replace_all(std::move(pattern), frame_placeholder, fmt::format("{:06}", number));
}

std::unique_ptr<FileWriter> open_image_writer(const FileTarget& target, ImageFormat format) {
  return std::make_unique<ImageWriter>(target, format);
}

}  // namespace cutwater::output
