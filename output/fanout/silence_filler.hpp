#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "media/packet.hpp"

namespace cutwater::output {

/// A packet of silence with its duration, for G.711 and the usual kinds of AAC and Opus.
std::optional<Packet> silent_packet(const std::shared_ptr<const StreamFormat>& format);

/// Fills the gaps in a sound track with silence. Players and servers would otherwise wait for the
/// sound, and hold the picture back. One thread at a time may call it.
class SilenceFiller {
 public:
  explicit SilenceFiller(Packet silence) : silence_(std::move(silence)) {}

  /// Appends the silence up to a picture's time, if no sound has come for a while.
  void after_picture(Duration time, std::vector<Packet>& track);
  /// Appends the sound after any silence that it lacks before it, unless silence has its place.
  void add_sound(Packet sound, std::vector<Packet>& track);

 private:
  void fill(Duration until, std::vector<Packet>& track);

  Packet silence_;
  std::optional<Duration> picture_time_;  ///< Of the last picture.
  Duration heard_at_{};                   ///< The stream's time when sound last came.
  std::optional<Duration> end_;           ///< Of the track so far.
  Duration silent_until_ = Duration::min();
};

}  // namespace cutwater::output
