#pragma once

#include <string_view>
#include <thread>

#include "core/picture/frame.hpp"
#include "ingest/decoding.hpp"
#include "ingest/source_settings.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// Hears from a LiveSource, on its decoding thread unless a call says otherwise. No call should
/// wait or throw. Messages hold no secret, and name neither the camera nor its URL.
class SourceObserver {
 public:
  virtual ~SourceObserver() = default;

  // These are asked for every packet, on either thread.
  /// While this is false, nothing is decoded. `on_up` and `on_down` still come.
  virtual bool wants_pictures() const { return true; }
  virtual bool wants_packets() const { return false; }
  /// If this turns true in mid-stream, the source connects again, without `on_down`.
  virtual bool wants_audio() const { return false; }

  /// The source's own video from a keyframe on, and its sound, on the connection's thread. Both
  /// are in stream time, as frames are. None is dropped for the decoder's sake.
  virtual void on_packet(const Packet& /*packet*/) {}
  /// Comes on that thread before a connection's first packet or frame, and when the format
  /// changes. Null means no sound.
  virtual void on_audio_format(const std::shared_ptr<const StreamFormat>& /*format*/) {}

  /// A frame came from the source. Exactly one `on_frame` or `on_dropped` follows.
  virtual void on_received() {}
  virtual void on_frame(Frame frame) = 0;
  virtual void on_dropped(DropReason /*reason*/) {}
  virtual void on_decode_time(Duration /*duration*/) {}

  /// Comes before a connection's first frame, and again, with no `on_down` between, before the
  /// first frame of another size, codec, rate or decoder.
  virtual void on_up(const StreamInfo& /*stream*/) {}
  /// The connection was lost, or an attempt at one failed. Another attempt follows.
  virtual void on_down(std::string_view /*error*/) {}
  /// A file that does not loop is over. Nothing follows.
  virtual void on_ended() {}
  /// The GPU is beyond use, and the process should end. Nothing follows.
  virtual void on_device_lost(std::string_view /*error*/) {}
};

/// Plays a camera, or a file at its own rate, and reconnects for as long as it lives.
///
/// Destroying it waits for its thread, but never for the network; after that the observer is not
/// called again.
class LiveSource {
 public:
  LiveSource(SourceSettings settings, DecodeTarget target, SourceObserver& observer);

  /// Starts to stop and returns at once, so that many sources can stop side by side.
  /// Any thread may call it.
  void request_stop() { thread_.request_stop(); }

 private:
  std::jthread thread_;
};

}  // namespace cutwater::ingest
