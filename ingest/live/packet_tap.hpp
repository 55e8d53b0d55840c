#pragma once

#include "ingest/decode/format_inspector.hpp"
#include "ingest/live/packet_queue.hpp"
#include "ingest/live_source.hpp"
#include "ingest/time/audio_timeline.hpp"

namespace cutwater::ingest {

/// Puts a live source's packets on stream time, and shows them to the observer before the decoder's
/// queue can drop any. It runs on the thread of the present connection.
class PacketTap final : public PacketListener {
 public:
  explicit PacketTap(SourceObserver& observer) : observer_(observer) {}

  /// A new connection starts.
  void interrupt();
  void set_audio_format(std::shared_ptr<const StreamFormat> format) override;
  void pass(Packet& packet) override;

 private:
  void pass_video(Packet& packet);
  void show(Packet packet);

  SourceObserver& observer_;
  VideoTimeline video_{StreamClock(StreamClock::Pace::live)};
  AudioTimeline audio_{StreamClock::Pace::live};
  DecodeTimes decode_times_;
  FormatInspector inspector_;
  std::shared_ptr<const StreamFormat> audio_format_;
  bool started_ = false;        ///< The connection's first keyframe has come.
  bool showing_video_ = false;  ///< The observer has had all packets since a keyframe.
};

}  // namespace cutwater::ingest
