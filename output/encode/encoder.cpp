#include "output/encode/encoder.hpp"

#include <algorithm>

#include "output/encode/h264_encoder.hpp"

namespace cutwater::output {

std::unique_ptr<Encoder> make_live_encoder(const Encoding& encoding, std::optional<int> cuda_device,
                                           OnPacketReady on_ready) {
  if (encoding.encoder == EncoderChoice::software) cuda_device.reset();
  if (encoding.codec == CodecId::raw) return make_raw_encoder();
  if (encoding.codec == CodecId::mjpeg) return make_mjpeg_encoder(encoding, cuda_device);
  return make_h264_encoder({encoding, H264Use::live, cuda_device, std::move(on_ready)});
}

bool can_continue(const StreamFormat& format, const StreamFormat& next) {
  const double speed = next.nominal_rate().value() / format.nominal_rate().value();
  return next.size == format.size && next.color == format.color &&
         next.sample_aspect == format.sample_aspect && std::max(speed, 1 / speed) < 1.4;
}

}  // namespace cutwater::output
