#include "output/encode/h264_encoder.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>

#include "core/base/log.hpp"
#include "media/ffmpeg/encoder_context.hpp"

namespace cutwater::output {
namespace {

/// The most that constant quality may spend on a live stream: 6 Mbit/s at 1080p30.
std::int64_t bitrate_ceiling(const StreamFormat& format) {
  constexpr double bits_per_pixel = 0.1;
  const double bitrate = bits_per_pixel * format.size.area() * format.nominal_rate().value();
  return static_cast<std::int64_t>(std::clamp(bitrate, 2e6, 200e6));
}

ffmpeg::Options common_options(const Encoding& encoding, H264Use use, const StreamFormat& format) {
  ffmpeg::Options options{
      {"flags", "+global_header"}, {"bf", "0"}, {"forced-idr", "1"}, {"g", "250"}};
  options["b"] = std::to_string(encoding.bitrate.value_or(0));
  if (use == H264Use::live) {
    options["maxrate"] = std::to_string(encoding.bitrate.value_or(bitrate_ceiling(format)));
    options["bufsize"] = options["maxrate"];
  }
  return options;
}

const char* constant_quality(H264Use use) { return use == H264Use::live ? "23" : "18"; }

/// Threads that share a frame by slices add no delay, unlike those that take a frame each.
int slice_threads(Size size) {
  constexpr std::size_t pixels_per_slice = 500'000;
  const std::size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  return static_cast<int>(std::clamp<std::size_t>(size.area() / pixels_per_slice, 1, most));
}

ffmpeg::Options x264_options(const Encoding& encoding, H264Use use, const StreamFormat& format) {
  ffmpeg::Options options = common_options(encoding, use, format);
  if (!encoding.bitrate) options["crf"] = constant_quality(use);
  if (use == H264Use::live) {
    options.insert({{"preset", "ultrafast"},
                    {"tune", "zerolatency"},
                    {"thread_type", "slice"},
                    {"threads", std::to_string(slice_threads(format.size))}});
  } else {
    options.insert({{"preset", "veryfast"}, {"threads", "auto"}});
  }
  return options;
}

ffmpeg::Options nvenc_options(const Encoding& encoding, H264Use use, const StreamFormat& format,
                              int device) {
  ffmpeg::Options options = common_options(encoding, use, format);
  options.insert({{"gpu", std::to_string(device)}, {"preset", "p4"}, {"rc", "vbr"}});
  if (!encoding.bitrate) options["cq"] = constant_quality(use);
  if (use == H264Use::live) options.insert({{"tune", "ll"}, {"zerolatency", "1"}, {"delay", "0"}});
  return options;
}

/// Whether NVENC opens on that GPU at all. Trying takes a CUDA context, so it is done only once.
bool has_nvenc(int device) {
  static std::mutex mutex;
  static std::map<int, bool> known;
  const std::lock_guard lock(mutex);
  const auto [answer, is_new] = known.emplace(device, false);
  if (is_new) {
    try {
      const StreamFormat format{.size = {640, 360}, .frame_rate = Ratio{30, 1}};
      BufferPool pool;
      const ffmpeg::FramePtr like =
          ffmpeg::view_of(Picture{}.blank_like(pool, format.size), format.size);
      const ffmpeg::EncoderContext trial("h264_nvenc", *like, format.nominal_rate(),
                                         nvenc_options({}, H264Use::live, format, device));
      answer->second = true;
    } catch (const Error& error) {
      log::debug("NVENC does not open on cuda:{}: {}", device, error.what());
    }
  }
  return answer->second;
}

class LibavH264Encoder final : public H264Encoder {
 public:
  LibavH264Encoder(const Encoding& encoding, H264Use use, std::optional<int> cuda_device)
      : encoding_(encoding), use_(use), cuda_device_(cuda_device) {}

  const char* name() const override { return name_; }

  std::vector<Packet> encode(const Picture& picture, const Timing& timing, bool keyframe) override {
    const Size size{picture.size().width & ~1, picture.size().height & ~1};
    if (size.area() == 0) throw Error("H.264 needs a picture of at least 2x2 pixels");
    const ffmpeg::FramePtr frame = ffmpeg::view_of(picture, size);
    const StreamFormat format{CodecId::h264, size, picture.color, picture.sample_aspect,
                              timing.frame_rate};
    if (!encoder_ || !can_continue(*format_, format)) open(*frame, format);

    last_pts_ = frame->pts =
        std::max(ffmpeg::to_timestamp(timing.time, ffmpeg::video_clock), last_pts_ + 1);
    frame->pict_type = keyframe ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    return wrap(encoder_->encode(frame.get()));
  }

  std::vector<Packet> drain() override {
    return encoder_ ? wrap(encoder_->encode(nullptr)) : std::vector<Packet>{};
  }

  void rest() override { encoder_.reset(); }

 private:
  void open(const AVFrame& like, StreamFormat format) {
    encoder_.reset();
    if (encoding_.encoder == EncoderChoice::nvenc) {
      open_nvenc(like, format);
    } else if (cuda_device_ && has_nvenc(*cuda_device_)) {
      try {
        open_nvenc(like, format);
      } catch (const Error& error) {  // Cards limit the size, and some the number of streams.
        static log::Throttle throttle;
        throttle.write(log::Level::warning, fmt::format("{}; x264 takes over", error.what()));
      }
    }
    if (!encoder_) {
      encoder_.emplace("libx264", like, format.nominal_rate(),
                       x264_options(encoding_, use_, format));
      name_ = "x264";
    }
    format.headers = encoder_->headers();
    format_ = std::make_shared<const StreamFormat>(std::move(format));
  }

  void open_nvenc(const AVFrame& like, const StreamFormat& format) {
    const int device = cuda_device_.value_or(0);
    if (!has_nvenc(device)) {
      throw Error(fmt::format("cuda:{} has no NVENC, or no driver for it", device));
    }
    encoder_.emplace("h264_nvenc", like, format.nominal_rate(),
                     nvenc_options(encoding_, use_, format, device));
    name_ = "nvenc";
  }

  std::vector<Packet> wrap(std::vector<ffmpeg::PacketPtr> encoded) const {
    std::vector<Packet> packets;
    for (ffmpeg::PacketPtr& raw : encoded) {
      Packet packet = ffmpeg::from_av(std::move(raw), format_, ffmpeg::video_clock);
      if (packet.keyframe && use_ == H264Use::live) {
        packet.payload = Payload(std::string(format_->headers).append(packet.payload.bytes()));
      }
      packets.push_back(std::move(packet));
    }
    return packets;
  }

  const Encoding encoding_;
  const H264Use use_;
  const std::optional<int> cuda_device_;
  std::optional<ffmpeg::EncoderContext> encoder_;
  std::shared_ptr<const StreamFormat> format_;
  const char* name_ = "";
  std::int64_t last_pts_ = -1;
};

}  // namespace

std::unique_ptr<H264Encoder> make_h264_encoder(const Encoding& encoding, H264Use use,
                                               std::optional<int> cuda_device) {
  return std::make_unique<LibavH264Encoder>(encoding, use, cuda_device);
}

}  // namespace cutwater::output
