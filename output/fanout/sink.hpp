#pragma once

#include <memory>
#include <optional>
#include <span>

#include "media/packet.hpp"
#include "output/camera_outputs.hpp"
#include "output/fanout/reporter.hpp"

namespace cutwater::output {

/// What a kind of output gets to make its sink with.
struct SinkContext {
  const std::string& camera;
  const OutputSettings& output;
  RtspServer* rtsp_server;  ///< Null unless the kind uses it.
  std::shared_ptr<OutputReporter> reporter;
};

/// Where one output's packets go. Its stream calls it, one call at a time, and any thread may call
/// `wants_frames`, `describe` and `reporter`. Only the destructor waits.
class Sink {
 public:
  explicit Sink(const SinkContext& context)
      : reporter_(context.reporter), takes_audio_(context.output.audio) {}
  virtual ~Sink() { reporter_->disconnect(); }

  /// Whether encoding a frame for it now would be of use.
  virtual bool wants_frames() const = 0;
  virtual bool needs_keyframe() const = 0;
  /// Whether it takes the "no signal" picture while the camera is down.
  virtual bool shows_no_signal() const = 0;
  /// Adds what is particular to its kind.
  virtual void describe(OutputStatus& /*status*/) const {}

  bool takes_audio() const { return takes_audio_; }

  void offer(const Packet& packet) {
    if (const auto wanted = select(packet)) deliver(*wanted);
  }
  /// Comes first, with the camera's own latest packets from a keyframe on, if it has any.
  virtual void start_with(std::span<const Packet> /*recent*/) {}
  /// Comes before each of the camera's own packets, whose keyframes cannot be asked for, with those
  /// since the last keyframe. A new viewer can start from them.
  virtual void catch_up(std::span<const Packet> /*since_keyframe*/) {}
  /// An encoder's stream calls this several times a second, whether or not it wants frames.
  virtual void poll() {}
  /// The camera is down, and this sink gets no packets until it is back.
  virtual void pause() {}
  /// A sink that keeps pictures for viewers must forget them, since the camera may now hide what
  /// they show. Any thread may call this.
  virtual void on_stages_changed() {}
  /// No more packets will come. The destructor waits for the rest to be written until `deadline`.
  virtual void finish(Clock::time_point /*deadline*/) {}

  OutputReporter& reporter() const { return *reporter_; }

 protected:
  /// Leaves out the sound unless the output has asked for it.
  std::optional<Packet> select(Packet packet) const {
    if (!takes_audio_ && packet.track == Track::audio) return std::nullopt;
    if (!takes_audio_) packet.audio_format.reset();
    return packet;
  }

 private:
  virtual void deliver(const Packet& packet) = 0;

  std::shared_ptr<OutputReporter> reporter_;
  bool takes_audio_;
};

}  // namespace cutwater::output
