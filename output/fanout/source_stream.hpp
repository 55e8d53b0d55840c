#pragma once

#include <mutex>
#include <vector>

#include "output/fanout/packet_stream.hpp"

namespace cutwater::output {

/// Passes the camera's own packets to its sinks, on the thread that receives them.
class SourceStream final : public PacketStream {
 public:
  ~SourceStream() override { SourceStream::stop(); }

  void on_source_packet(const Packet& packet, const CameraState& state) override;
  void on_source_down() override;
  void stop() override;
  std::string_view encoder_name() const override { return "source"; }

 private:
  void remember(const Packet& packet);

  std::mutex mutex_;
  bool stopped_ = false;
  /// The packets since the last keyframe, from which a new viewer starts. Empty if they are too
  /// many.
  std::vector<Packet> group_;
  std::size_t group_bytes_ = 0;
};

}  // namespace cutwater::output
