#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "output/fanout/packet_stream.hpp"

namespace cutwater::output {

/// Passes the camera's own packets to its sinks, on the thread that receives them.
class SourceStream final : public PacketStream {
 public:
  ~SourceStream() override { SourceStream::stop(); }

  void add(Sink& sink) override;
  void await_replacements(bool awaited) override;
  void on_source_packet(const Packet& packet, const CameraState& state) override;
  void on_source_down() override;
  void stop() override;
  std::string_view encoder_name() const override { return "source"; }

 private:
  void remember(const Packet& packet);
  void forget();

  std::mutex mutex_;
  bool stopped_ = false;
  bool awaits_replacements_ = false;
  /// The packets since the last keyframe, or since the one before the wait for replacements began.
  /// Empty if they are too many.
  std::vector<Packet> recent_;
  std::size_t recent_bytes_ = 0;
  std::size_t last_keyframe_ = 0;  ///< Its place among them.
};

}  // namespace cutwater::output
