#include "ingest/live/standby.hpp"

#include <utility>

namespace cutwater::ingest {
namespace {

constexpr std::size_t most_packets = 300;
constexpr std::size_t most_bytes = 16 << 20;

}  // namespace

std::optional<StreamInfo> Standby::add(const Packet& packet) {
  if (packet.keyframe || packets_.size() == most_packets || bytes_ > most_bytes) {
    packets_.clear();
    bytes_ = 0;
  }
  if (packet.keyframe || !packets_.empty()) {
    packets_.push_back(packet);
    bytes_ += packet.payload.size();
  }

  if (packet.keyframe && !packet.corrupt) inspector_.inspect(packet);
  const auto& format = inspector_.format();
  if (format) meter_.declare(format->frame_rate);
  if (last_dts_ != no_time) meter_.observe(packet.dts - last_dts_);
  last_dts_ = packet.dts;
  if (!format || packet.corrupt) return std::nullopt;
  return StreamInfo{.codec = format->codec_name(),
                    .decoder = "none",
                    .size = format->size,
                    .frame_rate = meter_.rate()};
}

}  // namespace cutwater::ingest
