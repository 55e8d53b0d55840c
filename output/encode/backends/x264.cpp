#include <algorithm>
#include <thread>

#include "output/encode/backends/libav_session.hpp"

namespace cutwater::output {
namespace {

/// Threads that share a frame by slices add no delay, unlike those that take a frame each.
int slice_threads(Size size) {
  constexpr std::size_t pixels_per_slice = 500'000;
  const std::size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  return static_cast<int>(std::clamp<std::size_t>(size.area() / pixels_per_slice, 1, most));
}

ffmpeg::OptionMap options_for(const SessionSettings& settings) {
  const Encoding& encoding = settings.encoding;
  ffmpeg::OptionMap options{{"preset", "veryfast"}, {"threads", "auto"}};
  if (settings.use == H264Use::live) {
    // `ultrafast` turns deblocking off, though it saves 13% of the bits for 7% more time.
    options = {{"preset", "ultrafast"},
               {"deblock", "0:0"},
               {"tune", "zerolatency"},
               {"thread_type", "slice"},
               {"threads", std::to_string(slice_threads(settings.format.size))}};
  }
  if (encoding.keyframe_interval) options.emplace("sc_threshold", "0");
  if (encoding.qp) {
    // To x264, 0 means lossless coding, in a profile that few players decode.
    options["qp"] = std::to_string(std::max(*encoding.qp, 1));
  } else if (!encoding.bitrate) {
    options["crf"] = std::to_string(settings.quality());
  }
  return options;
}

class X264Session final : public LibavSession {
 public:
  explicit X264Session(const SessionSettings& given) : LibavSession(given) {
    open("libx264", *blank_frame(AV_PIX_FMT_YUV420P), options_for(given));
  }

  const char* name() const override { return "x264"; }

 private:
  ffmpeg::FramePtr frame_of(const Picture& picture) override {
    return ffmpeg::view_of(on_host(picture, settings().cuda_device), settings().format.size);
  }
};

}  // namespace

std::unique_ptr<H264Session> open_x264(const SessionSettings& settings) {
  return std::make_unique<X264Session>(settings);
}

}  // namespace cutwater::output
