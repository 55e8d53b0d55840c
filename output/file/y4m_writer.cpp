#include <cmath>

#include <fmt/core.h>

#include "core/base/atomic_file.hpp"
#include "core/base/log.hpp"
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
      : PictureWriter(target),
        draft_(target.path == "-" ? nullptr
                                  : std::make_unique<AtomicFile>(target.path, target.overwrite)),
        file_(draft_ ? draft_->open() : File::standard_output()) {}

  void finish(bool partial) override {
    if (frames_ == 0) return;
    if (draft_) publish(*draft_, partial);
    if (!keeps_time_) {
      log::warning(
          "{}: Y4M has one frame rate, but the input's varies or has gaps, so its {:.1f} s play as "
          "{:.1f} s; .mp4 and .mkv keep each frame's time",
          target().path, to_seconds(last_time_) + 1 / first_.frame_rate.value(),
          frames_ / first_.frame_rate.value());
    }
  }

 private:
  void write_picture(const Picture& given, const Timing& timing) override {
    const Picture picture = scaler_.like_first(given);
    if (frames_ == 0) {
      first_ = timing;
      file_.append(header_for(picture, timing.frame_rate));
    }
    last_time_ = timing.time - first_.time;
    const double frames_off = to_seconds(last_time_) * first_.frame_rate.value() - frames_++;
    keeps_time_ = keeps_time_ && std::abs(frames_off) < 1.5;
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
  std::int64_t frames_ = 0;
  Timing first_;
  Duration last_time_{};
  bool keeps_time_ = true;  ///< No frame so far is shown more than about a frame early or late.
};

}  // namespace

std::unique_ptr<FileWriter> open_y4m_writer(const FileTarget& target) {
  return std::make_unique<Y4mWriter>(target);
}

}  // namespace cutwater::output
