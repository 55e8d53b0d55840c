#include <fmt/core.h>

#include "core/base/atomic_file.hpp"
#include "media/ffmpeg/scaler.hpp"
#include "output/file/writers.hpp"

namespace cutwater::output {
namespace {

std::string header_for(const Picture& picture, Ratio frame_rate) {
  return fmt::format("YUV4MPEG2 W{} H{} F{}:{} Ip A{}:{} C420jpeg XCOLORRANGE={}\n",
                     picture.size().width, picture.size().height, frame_rate.numerator,
                     frame_rate.denominator, picture.sample_aspect.numerator,
                     picture.sample_aspect.denominator,
                     picture.color.full_range ? "FULL" : "LIMITED");
}

class Y4mWriter final : public PictureWriter {
 public:
  explicit Y4mWriter(const FileTarget& target)
      : PictureWriter(target.view),
        draft_(target.path == "-" ? nullptr
                                  : std::make_unique<AtomicFile>(target.path, target.overwrite)),
        file_(draft_ ? draft_->open() : File::standard_output()) {}

  void finish() override {
    if (draft_ && started_) draft_->publish();
  }

 private:
  void write_picture(const Picture& given, const Timing& timing) override {
    const Picture picture = scaler_.like_first(given);
    if (!started_) file_.append(header_for(picture, timing.frame_rate));
    started_ = true;
    frame_.assign("FRAME\n");
    for (const Plane& plane : {Plane(picture.y), Plane(picture.cb), Plane(picture.cr)}) {
      for (int y = 0; y < plane.height; ++y) {
        frame_.append(reinterpret_cast<const char*>(plane.row(y)), plane.width);
      }
    }
    file_.append(frame_);
  }

  std::unique_ptr<AtomicFile> draft_;
  File file_;
  ffmpeg::Scaler scaler_;
  std::string frame_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<FileWriter> open_y4m_writer(const FileTarget& target) {
  return std::make_unique<Y4mWriter>(target);
}

}  // namespace cutwater::output
