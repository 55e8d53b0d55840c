#include "output/encode/encoder_probe.hpp"

#include <functional>

#include "output/encode/encoder.hpp"
#include "output/encode/jpeg/nvjpeg.hpp"
#include "output/encode/no_signal.hpp"

namespace cutwater::output {
namespace {

std::optional<std::string> problem_of(const std::function<void()>& trial) {
  try {
    trial();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

std::vector<EncoderReport> probe_encoders(std::optional<int> cuda_device) {
  const Picture picture = draw_no_signal({.size = {640, 360}});
  const auto try_live = [&](CodecId codec, EncoderChoice choice) {
    return problem_of([&] {
      const auto encoder = make_live_encoder({.codec = codec, .encoder = choice}, cuda_device);
      encoder->encode(picture, {}, true);
      encoder->drain();
    });
  };
  const EncoderReport builtin{"builtin", "h264", try_live(CodecId::h264, EncoderChoice::builtin)};
  if (!cuda_device) {
    return {{"x264", "h264", try_live(CodecId::h264, EncoderChoice::software)},
            builtin,
            {"mjpeg", "mjpeg", try_live(CodecId::mjpeg, EncoderChoice::software)}};
  }
  return {{"nvenc", "h264", try_live(CodecId::h264, EncoderChoice::nvenc)},
          builtin,
          {"nvjpeg", "mjpeg", problem_of([&] { open_nvjpeg(*cuda_device)->encode(picture, {}); })}};
}

}  // namespace cutwater::output
