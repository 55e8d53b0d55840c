#include "output/encode/h264_encoder.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/log.hpp"

namespace cutwater::output {
namespace {

void warn_of_fallback(const Error& error, std::string_view successor) {
  static log::Throttle throttle;
  throttle.write(log::Level::warning, fmt::format("{}; {} takes over", error.what(), successor));
}

class H264Encoder final : public Encoder {
 public:
  H264Encoder(SessionSettings settings, H264Backends& backends)
      : settings_(std::move(settings)), backends_(backends) {}
  ~H264Encoder() override { H264Encoder::close(); }

  Memory memory() const override {
    if (!settings_.cuda_device || choice() == EncoderChoice::software) return Memory::host;
    const bool automatic_file = choice() == EncoderChoice::automatic && !tries_builtin();
    return automatic_file && !nvenc_opens() ? Memory::host : Memory::device;
  }

  const char* name() const override { return name_; }

  std::vector<Packet> encode(const Picture& picture, const Timing& timing, bool keyframe) override {
    const Size size{picture.size().width & ~1, picture.size().height & ~1};
    if (size.area() == 0) throw Error("H.264 needs a picture of at least 2x2 pixels");
    const StreamFormat format{CodecId::h264, size, picture.color, picture.sample_aspect,
                              timing.frame_rate};
    const bool retries_gpu = keyframe && Clock::now() >= retry_gpu_at_;
    if (!session_ || retries_gpu || !can_continue(settings_.format, format)) {
      H264Encoder::close();
      settings_.format = format;
      session_ = open();
      name_ = session_->name();
    }
    return receive([&] { return session_->encode(picture, timing.time, keyframe); });
  }

  bool busy() const override { return session_ && session_->busy(); }

  std::vector<Packet> collect() override {
    return receive([&] { return session_->collect(); });
  }

  std::vector<Packet> drain() override {
    return receive([&] { return session_->drain(); });
  }

  void close() override {
    const bool was_nvenc = session_ && std::string_view(name_) == "nvenc";
    session_.reset();
    if (was_nvenc) backends_.on_nvenc_closed(settings_.cuda_device.value_or(0));
  }

 private:
  EncoderChoice choice() const { return settings_.encoding.encoder; }
  bool tries_builtin() const { return settings_.use == H264Use::live; }

  bool nvenc_opens() const {
    if (backends_.nvenc_has_worked()) return true;  // A trial would take a stream from the limit.
    SessionSettings trial = settings_;
    trial.format = {.size = {640, 360}};
    try {
      backends_.nvenc(trial);
      return true;
    } catch (const Error& error) {
      log::debug("{}", error.what());
      return false;
    }
  }

  std::unique_ptr<H264Session> open() {
    if (choice() == EncoderChoice::nvenc) return backends_.nvenc(settings_);
    if (choice() == EncoderChoice::builtin) return backends_.builtin(settings_);
    if (choice() == EncoderChoice::automatic && settings_.cuda_device) {
      retry_gpu_at_ = Clock::time_point::max();
      if (auto session = open_on_gpu()) return session;
      if (tries_builtin()) retry_gpu_at_ = Clock::now() + backends_.gpu_retry_delay();
    }
    return backends_.x264(settings_);
  }

  /// The best back end on the GPU that opens and did not fail last time, or null.
  std::unique_ptr<H264Session> open_on_gpu() {
    const std::string_view failed = std::exchange(failed_, "");
    if (failed == "builtin") warn_of_fallback(Error("the builtin encoder has failed"), "x264");
    try {
      if (failed.empty()) return backends_.nvenc(settings_);
    } catch (const Error& error) {
      // On a card that has no NVENC, this is no news.
      if (backends_.nvenc_has_worked()) {
        warn_of_fallback(error, tries_builtin() ? "the builtin encoder" : "x264");
      }
    }
    try {
      if (tries_builtin() && failed != "builtin") return backends_.builtin(settings_);
    } catch (const Error& error) {
      warn_of_fallback(error, "x264");
    }
    return nullptr;
  }

  template <class Produce>
  std::vector<Packet> receive(const Produce& produce) {
    std::vector<Packet> packets;
    try {
      if (session_) packets = produce();
    } catch (const Error&) {
      failed_ = name_;
      H264Encoder::close();
      throw;
    }
    for (Packet& packet : packets) {
      // A viewer may join at any keyframe, so each carries the parameter sets.
      if (packet.keyframe && settings_.use == H264Use::live) {
        packet.payload =
            Payload(std::string(packet.format->headers).append(packet.payload.bytes()));
      }
    }
    return packets;
  }

  SessionSettings settings_;
  H264Backends& backends_;
  std::unique_ptr<H264Session> session_;
  Clock::time_point retry_gpu_at_ = Clock::time_point::max();
  const char* name_ = "";
  const char* failed_ = "";  ///< The back end of the last session, if that ended in an error.
};

}  // namespace

std::optional<std::int64_t> SessionSettings::max_bitrate(double bits_per_pixel,
                                                         double least) const {
  if (use == H264Use::file || encoding.qp) return std::nullopt;
  const double ceiling = bits_per_pixel * format.size.area() * format.nominal_rate().value();
  return encoding.bitrate.value_or(static_cast<std::int64_t>(std::clamp(ceiling, least, 200e6)));
}

H264Backends& H264Backends::shared() {
  static H264Backends real({});
  return real;
}

std::unique_ptr<H264Session> H264Backends::nvenc(const SessionSettings& settings) {
  const int device = settings.cuda_device.value_or(0);
  const Size size = settings.format.size;
  std::unique_lock lock(mutex_);
  std::erase_if(refusals_, [](const Refusal& refusal) { return refusal.until <= Clock::now(); });
  for (const Refusal& refusal : refusals_) {
    if (refusal.device == device && refusal.size == size) throw Error(refusal.message);
  }
  lock.unlock();  // The driver is slow, and other streams must not wait for it.
  try {
    auto session = openers_.nvenc(settings);
    lock.lock();
    nvenc_has_worked_ = true;
    return session;
  } catch (const Error& error) {
    lock.lock();
    // The driver reports its limit of streams as a lack of memory or as a wrong client key.
    const std::string message =
        fmt::format("cuda:{} {}: {}", device,
                    nvenc_has_worked_
                        ? "refuses this NVENC stream, perhaps for its limit on their number or size"
                        : "has no NVENC that opens",
                    error.what());
    refusals_.push_back({device, size, message, Clock::now() + openers_.nvenc_retry_delay});
    throw Error(message);
  }
}

void H264Backends::on_nvenc_closed(int device) {
  const std::lock_guard lock(mutex_);
  std::erase_if(refusals_, [&](const Refusal& refusal) { return refusal.device == device; });
}

bool H264Backends::nvenc_has_worked() const {
  const std::lock_guard lock(mutex_);
  return nvenc_has_worked_;
}

std::unique_ptr<Encoder> make_h264_encoder(SessionSettings settings, H264Backends& backends) {
  return std::make_unique<H264Encoder>(std::move(settings), backends);
}

}  // namespace cutwater::output
