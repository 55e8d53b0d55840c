#pragma once

#include <memory>
#include <string_view>

#include "output/fanout/sink_set.hpp"

namespace cutwater::output {

/// What is true of a camera at one moment, for the packets that are made then.
struct CameraState {
  ZoneBits motion = 0;
  std::shared_ptr<const StreamFormat> audio_format;  ///< Null until it has offered any sound.
};

/// A stream of packets that several sinks share: an encoder's, or the camera's own. The sinks must
/// outlive it. Any thread may call it, and only the destructor waits.
class PacketStream {
 public:
  virtual ~PacketStream() = default;

  SinkSet& sinks() { return sinks_; }
  const SinkSet& sinks() const { return sinks_; }

  virtual void add(Sink& sink) { sinks_.add(sink); }
  /// While this is true, some sinks have gone and others will take over from them.
  virtual void await_replacements(bool /*awaited*/) {}

  /// Takes a video or audio packet from the camera.
  virtual void on_source_packet(const Packet& packet, const CameraState& state) = 0;
  /// The connection to the camera has ended.
  virtual void on_source_down() = 0;
  /// Passes on what it holds, if that is quick, and then finishes the sinks.
  virtual void stop() = 0;
  /// Empty until something has been encoded.
  virtual std::string_view encoder_name() const = 0;

 private:
  SinkSet sinks_;
};

}  // namespace cutwater::output
