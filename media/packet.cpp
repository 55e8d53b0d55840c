#include "media/packet.hpp"

#include "media/ffmpeg/handles.hpp"

namespace cutwater {

Payload::Payload(std::string bytes) {
  const std::size_t size = bytes.size();
  auto owner = std::make_shared<std::string>(std::move(bytes));
  owner->append(AV_INPUT_BUFFER_PADDING_SIZE, '\0');  // FFmpeg's parsers read past the end.
  ffmpeg::PacketPtr packet = ffmpeg::make_packet();
  packet->data = reinterpret_cast<std::uint8_t*>(owner->data());
  packet->size = static_cast<int>(size);
  packet->buf = ffmpeg::share(owner, packet->data, owner->size()).release();
  packet_ = std::move(packet);
}

std::string_view Payload::bytes() const { return packet_ ? ffmpeg::bytes_of(*packet_) : ""; }

}  // namespace cutwater
