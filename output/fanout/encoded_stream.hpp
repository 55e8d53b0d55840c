#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <latch>
#include <memory>
#include <mutex>
#include <optional>

#include "core/base/bounded_queue.hpp"
#include "output/encode/encoder.hpp"
#include "output/encode/keyframe_schedule.hpp"
#include "output/fanout/packet_stream.hpp"
#include "output/fanout/pooled_task.hpp"

namespace cutwater::output {

/// One encoder, the pictures that wait for it, and the sinks that share its packets. The
/// observer must outlive it. A sink gets no picture that was made before it was added, since that
/// picture may have had an older redaction.
class EncodedStream final : public PacketStream {
 public:
  using MakeEncoder = std::function<decltype(make_live_encoder)>;

  EncodedStream(const Encoding& encoding, std::optional<int> cuda_device, OutputObserver& observer,
                const MakeEncoder& make_encoder = make_live_encoder);
  ~EncodedStream() override;

  /// Adds this stream's picture, if any of its sinks wants frames.
  void add_wanted(Wanted& wanted) const;
  /// The camera's stages ran on this frame no earlier than `made`.
  void offer(const Result& result, const CameraState& state, Clock::time_point made);
  /// Its sinks show "no signal", or pause, until a later picture is offered.
  void on_no_pictures();
  /// Counts a lost frame for each sink that wants frames.
  void report_dropped() const;

  void on_source_packet(const Packet& packet, const CameraState& state) override;
  void on_source_down() override {}
  void stop() override;
  std::string_view encoder_name() const override { return encoder_name_.load(); }

 private:
  struct Item {
    Picture picture;
    Timing timing;
    CameraState state;
    bool no_signal = false;
    Clock::time_point made = Clock::now();

    bool is_for(const Sink& sink) const;
  };

  /// Gives the packets their times. The "no signal" pictures have no stream time, so across an
  /// outage it advances by the time that has really passed.
  class PacketClock {
   public:
    Duration place(const Item& item);
    /// What it has added to the last picture's stream time.
    Duration offset() const { return offset_; }

   private:
    Duration offset_{};
    Duration last_{};
    std::optional<Clock::time_point> last_arrived_;
    bool interrupted_ = false;
  };

  void step();
  void process(Item item);
  void idle();
  void encode(Item item);
  bool keyframe_due(const Item& item) const;
  /// Hands out the packets that `produce` returns for the picture in progress, or its failure.
  template <class Produce>
  void receive(const Produce& produce);
  void distribute(Packet packet, const Item& item);
  void distribute_audio(const Item& item);

  const View view_;
  const std::unique_ptr<Encoder> encoder_;
  const Memory memory_;
  OutputObserver& observer_;

  BoundedQueue<Item> queue_;
  std::atomic<Duration> newest_time_{};
  std::atomic<Clock::time_point> told_down_at_{Clock::time_point::min()};
  std::atomic<Clock::time_point> no_signal_from_;
  std::atomic<Clock::time_point> stopped_at_{Clock::time_point::max()};
  std::atomic<const char*> encoder_name_{""};
  /// The camera's last, so that "no signal" keeps a sound track.
  std::atomic<std::shared_ptr<const StreamFormat>> audio_format_;
  std::latch finished_{1};

  std::mutex audio_mutex_;
  std::deque<Packet> audio_;  ///< Sound waits here for the picture of its time to be encoded.

  // Only `step` uses these.
  PacketClock clock_;
  KeyframeSchedule keyframes_;
  std::optional<Item> in_progress_;
  Clock::time_point last_started_;  ///< When the encoder was last given a picture.
  Clock::time_point retry_at_;      ///< Until then, an encoder that has failed is left alone.
  StreamFormat last_source_;        ///< "No signal" copies it, so that viewers see no change.
  std::optional<Picture> no_signal_picture_;
  bool showing_no_signal_ = false;
  bool failing_ = false;
  bool closed_ = false;

  PooledTask task_{[this] { step(); },
                   memory_ == Memory::host ? PooledTask::Pace::slow : PooledTask::Pace::quick};
};

}  // namespace cutwater::output
