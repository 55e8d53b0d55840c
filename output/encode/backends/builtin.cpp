#include <condition_variable>
#include <mutex>
#include <utility>

#include "output/encode/backends/session.hpp"
#include "output/encode/h264/gpu_encoder.hpp"

namespace cutwater::output {
namespace {

// It reaches the quality of x264's `ultrafast` in fewer bits, so its ceiling is lower.
constexpr double bits_per_pixel = 0.065;
constexpr double least_ceiling = 1.5e6;

h264::Settings codec_settings(const SessionSettings& settings) {
  return {.frame_rate = settings.format.nominal_rate(),
          .qp = settings.encoding.qp,
          .bitrate = settings.encoding.bitrate,
          .quality = settings.quality(),
          .max_bitrate = settings.max_bitrate(bits_per_pixel, least_ceiling)};
}

/// Makes packets of the encoder's access units.
class Packetizer {
 public:
  explicit Packetizer(const StreamFormat& format)
      : format_(std::make_shared<const StreamFormat>(format)) {}

  Packet operator()(h264::AccessUnit unit, Duration time) {
    if (unit.keyframe && *unit.parameter_sets != format_->headers) {
      StreamFormat format = *format_;
      format.headers = *unit.parameter_sets;
      format_ = std::make_shared<const StreamFormat>(std::move(format));
    }
    return {.format = format_,
            .payload = Payload(std::move(unit.bytes)),
            .pts = time,
            .dts = time,
            .keyframe = unit.keyframe};
  }

 private:
  std::shared_ptr<const StreamFormat> format_;
};

class CpuSession final : public H264Session {
 public:
  explicit CpuSession(const SessionSettings& settings)
      : packetize_(settings.format), encoder_(codec_settings(settings)) {}

  const char* name() const override { return "builtin"; }

  std::vector<Packet> encode(const Picture& picture, Duration time, bool keyframe) override {
    return {packetize_(encoder_.encode({picture, time, keyframe}), time)};
  }

  std::vector<Packet> drain() override { return {}; }

 private:
  Packetizer packetize_;
  h264::CpuEncoder encoder_;
};

/// Hands pictures to the GPU's encode service, and keeps its results until they are collected.
class GpuSession final : public H264Session {
 public:
  GpuSession(const SessionSettings& settings, int device)
      : on_ready_(settings.on_ready),
        packetize_(settings.format),
        encoder_(h264::make_gpu_encoder(codec_settings(settings), device)) {}

  const char* name() const override { return "builtin"; }

  std::vector<Packet> encode(const Picture& picture, Duration time, bool keyframe) override {
    const auto keep = [this, time](h264::AccessUnit unit, std::exception_ptr error) {
      {
        const std::lock_guard lock(mutex_);
        finished_.push_back({std::move(unit), time, std::move(error)});
      }
      one_finished_.notify_one();
      on_ready_();
    };
    // Only a file can get that far ahead. A live stream has one picture in progress.
    while (!encoder_->submit({picture, time, keyframe}, keep)) {
      std::unique_lock lock(mutex_);
      one_finished_.wait_for(lock, std::chrono::milliseconds(1));
    }
    ++uncollected_;
    return collect();
  }

  bool busy() const override { return uncollected_ > 0; }

  std::vector<Packet> collect() override {
    std::vector<Finished> finished;
    {
      const std::lock_guard lock(mutex_);
      finished.swap(finished_);
    }
    uncollected_ -= finished.size();
    std::vector<Packet> packets;
    for (Finished& each : finished) {
      if (each.error) std::rethrow_exception(each.error);
      packets.push_back(packetize_(std::move(each.unit), each.time));
    }
    return packets;
  }

  std::vector<Packet> drain() override {
    encoder_->flush();
    return collect();
  }

 private:
  struct Finished {
    h264::AccessUnit unit;
    Duration time;
    std::exception_ptr error;
  };

  const OnPacketReady on_ready_;
  Packetizer packetize_;
  std::size_t uncollected_ = 0;
  std::mutex mutex_;
  std::condition_variable one_finished_;
  std::vector<Finished> finished_;
  std::unique_ptr<h264::GpuEncoder> encoder_;  // Last, since its callbacks use the others.
};

}  // namespace

std::unique_ptr<H264Session> open_builtin(const SessionSettings& settings) {
  if (settings.cuda_device) return std::make_unique<GpuSession>(settings, *settings.cuda_device);
  return std::make_unique<CpuSession>(settings);
}

}  // namespace cutwater::output
