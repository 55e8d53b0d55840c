#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "core/base/atomic_file.hpp"
#include "media/ffmpeg/muxer.hpp"
#include "media/ffmpeg/scaler.hpp"
#include "output/encode/h264_encoder.hpp"
#include "output/encode/keyframe_schedule.hpp"
#include "output/fanout/codec_adapter.hpp"
#include "output/file/writers.hpp"

namespace cutwater::output {
namespace {

CodecSupport codecs_of(const std::string& container) {
  using enum CodecId;
  if (container == "mp4") return {"MP4", {h264, opus}};
  return {"Matroska", {h264, opus, alaw, mulaw}};
}

class H264Writer final : public PictureWriter {
 public:
  H264Writer(const FileTarget& target, std::string container)
      : PictureWriter(target),
        draft_(target.path, target.overwrite),
        destination_{.container = std::move(container),
                     .url = "file:" + draft_.path().string(),
                     .action = "write " + target.path},
        encoder_(make_h264_encoder({target.encoding, H264Use::file, target.cuda_device})),
        memory_(encoder_->memory()) {
    if (const auto interval = target.encoding.keyframe_interval) keyframes_.emplace(*interval);
    if (!target.creation_time.empty())
      destination_.metadata["creation_time"] = target.creation_time;
  }

  void add_audio(const std::vector<Packet>& packets) override {
    const std::lock_guard lock(audio_mutex_);
    audio_.insert(audio_.end(), packets.begin(), packets.end());
  }

  void finish(bool partial) override {
    mux(encoder_->drain());
    if (!muxer_) return;
    mux_audio_before(Duration::max());
    muxer_->finish();
    publish(draft_, partial);
  }

 private:
  Memory memory() const override { return memory_; }

  void write_picture(const Picture& picture, const Timing& timing) override {
    // The file has one set of headers, so the encoder must meet no change.
    if (!frame_rate_) frame_rate_ = timing.frame_rate;
    make_room_for(timing.time - std::exchange(last_time_, timing.time));
    const bool keyframe = keyframes_ && keyframes_->is_due(timing.time);
    if (keyframe) keyframes_->on_keyframe(timing.time);
    const Picture readable =
        scaler_.must_convert(picture) ? on_host(picture, target().cuda_device) : picture;
    mux(encoder_->encode(scaler_.like_first(readable),
                         {.time = timing.time, .frame_rate = *frame_rate_}, keyframe));
  }

  /// MP4 holds the time between two frames in 31 bits, so a time lapse needs a coarser clock.
  void make_room_for(Duration gap) {
    if (destination_.container != "mp4") return;
    if (!muxer_ && gap > std::chrono::minutes(1)) {
      ticks_a_second_ = 1000;
      destination_.options["video_track_timescale"] = "1000";
    }
    if (to_seconds(gap) * ticks_a_second_ < INT32_MAX) return;
    throw Error(fmt::format("cannot {}: MP4 cannot hold its gap of {:.1f} hours; write .mkv",
                            destination_.action, to_seconds(gap) / 3600));
  }

  void mux(std::vector<Packet> packets) {
    for (Packet& packet : packets) {
      packet.audio_format = target().audio_format;
      if (!muxer_) muxer_.emplace(destination_, adapter_.adapt(packet).front());
      mux_audio_before(packet.dts);
      muxer_->write(packet);
    }
  }

  void mux_audio_before(Duration time) {
    const std::lock_guard lock(audio_mutex_);
    for (; !audio_.empty() && audio_.front().dts < time; audio_.pop_front()) {
      for (const Packet& adapted : adapter_.adapt(audio_.front())) muxer_->write(adapted);
    }
  }

  AtomicFile draft_;
  ffmpeg::Muxer::Target destination_;
  CodecAdapter adapter_{codecs_of(destination_.container), CodecAdapter::Gaps::kept};
  std::mutex audio_mutex_;
  std::deque<Packet> audio_;
  ffmpeg::Scaler scaler_;
  std::optional<Ratio> frame_rate_;
  Duration last_time_{};
  int ticks_a_second_ = ffmpeg::video_clock.den;
  std::optional<KeyframeSchedule> keyframes_;
  std::unique_ptr<Encoder> encoder_;
  Memory memory_;
  std::optional<ffmpeg::Muxer> muxer_;
};

}  // namespace

std::unique_ptr<FileWriter> open_h264_writer(const FileTarget& target, std::string container) {
  return std::make_unique<H264Writer>(target, std::move(container));
}

}  // namespace cutwater::output
