#include "output/encode/encoding.hpp"

#include "core/settings/values.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t min_bitrate = 10'000;
constexpr std::int64_t max_bitrate = 800'000'000;

}  // namespace

void EncoderSettings::apply_to(Encoding& encoding) const {
  const bool mjpeg = encoding.codec == CodecId::mjpeg;
  if (encoder) {
    encoding.encoder = encoder->choice<EncoderChoice>({{"auto", EncoderChoice::automatic},
                                                       {"nvenc", EncoderChoice::nvenc},
                                                       {"builtin", EncoderChoice::builtin},
                                                       {"software", EncoderChoice::software}});
    const bool nvenc = encoding.encoder == EncoderChoice::nvenc;
    if (mjpeg && (nvenc || encoding.encoder == EncoderChoice::builtin)) {
      encoder->fail(std::string(nvenc ? "NVENC" : "the builtin encoder") +
                    " does not encode MJPEG; with auto, nvJPEG does that on the GPU");
    }
  }
  if (bitrate) {
    encoding.bitrate = read_bitrate(*bitrate);
    if (encoding.bitrate < min_bitrate || encoding.bitrate > max_bitrate) {
      bitrate->fail("must be from 10k to 800M bits a second");
    }
  }
  if (qp) {
    if (mjpeg) qp->fail("applies only to H.264");
    if (bitrate) qp->fail("cannot go with a bitrate, which varies the quantiser; give only one");
    encoding.qp = qp->integer(0, 51);
  }
  if (keyframe_interval) {
    if (mjpeg) keyframe_interval->fail("applies only to H.264; every MJPEG frame is a keyframe");
    encoding.keyframe_interval = read_duration(*keyframe_interval, 1ms, 1h);
  }
}

}  // namespace cutwater::output
