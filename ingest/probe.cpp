#include "ingest/probe.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "ingest/live/receiver.hpp"
#include "media/ffmpeg/log.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::string_view_literals;

// One grey frame of 160x160, which is above NVDEC's smallest size, from x264 and from x265.
constexpr std::string_view h264_sample =
    "\x00\x00\x00\x01\x67\x4d\x40\x0b\xec\xa1\x42\xb6\x02\x20\x00\x00\x03\x00\x20\x00\x00\x06"
    "\x41\xe2\x85\x32\xc0\x00\x00\x00\x01\x68\xeb\xe3\xcb\x20\x00\x00\x01\x65\x88\x84\x00\x2b"
    "\xff\xfe\xf6\x73\x7c\x25\x72\x58\xe3\x79\x92\xf7\x2c\xbf\x2e\x84\x97\x30\x9a\xa5\xb5\x5c"
    "\xb1\xf1\x6f\x91\xb7\xb4\x72\xb0\x0c\x18\x00\x7b\x03\x1b\x89\xcd\xd4\xf1"sv;
constexpr std::string_view hevc_sample =
    "\x00\x00\x00\x01\x40\x01\x0c\x01\xff\xff\x01\x60\x00\x00\x03\x00\x90\x00\x00\x03\x00\x00"
    "\x03\x00\x3c\x95\x98\x09\x00\x00\x00\x01\x42\x01\x01\x01\x60\x00\x00\x03\x00\x90\x00\x00"
    "\x03\x00\x00\x03\x00\x3c\xa0\x14\x20\x28\x59\x65\x66\x92\x4c\xaf\x01\x68\x08\x00\x00\x03"
    "\x00\x08\x00\x00\x03\x00\xc8\x40\x00\x00\x00\x01\x44\x01\xc1\x72\xb4\x62\x40\x00\x00\x01"
    "\x28\x01\xaf\x1d\x64\x95\x80\xf7\x01\x5b\xd6\xbe\xc7\x00\x1f\xd8\xc1\xa9\x71\xca\x05\x34"
    "\x70\x94\x9c\x13"sv;

/// The same as a JPEG image, which FFmpeg can always encode.
std::string jpeg_sample() {
  const AVCodec* encoder = avcodec_find_encoder(AV_CODEC_ID_MJPEG);
  const ffmpeg::CodecContext context(ffmpeg::allocated(avcodec_alloc_context3(encoder)));
  const ffmpeg::FramePtr frame = ffmpeg::make_frame();
  frame->width = frame->height = context->width = context->height = 160;
  frame->format = context->pix_fmt = AV_PIX_FMT_YUVJ420P;
  context->time_base = {1, 1};
  ffmpeg::check(avcodec_open2(context.get(), encoder, nullptr), "make a sample");
  ffmpeg::check(av_frame_get_buffer(frame.get(), 0), "make a sample");
  std::fill_n(frame->buf[0]->data, frame->buf[0]->size, neutral_chroma);
  const ffmpeg::PacketPtr packet = ffmpeg::make_packet();
  ffmpeg::check(avcodec_send_frame(context.get(), frame.get()), "make a sample");
  ffmpeg::check(avcodec_receive_packet(context.get(), packet.get()), "make a sample");
  return {packet->data, packet->data + packet->size};
}

/// Empty if the sample is decoded where it was meant to be.
std::string problem_with(CodecId codec, std::string_view sample, std::optional<int> cuda_device) {
  const auto format = std::make_shared<const StreamFormat>(StreamFormat{.codec = codec});
  const Packet packet{.format = format, .payload = Payload(std::string(sample)), .keyframe = true};
  try {
    Decoder decoder(format, {.cuda_device = cuda_device}, DecoderChoice::automatic,
                    StreamClock::Pace::live);
    DecodeResult result = decoder.decode(packet);
    if (result.frames.empty()) result = decoder.finish();
    if (result.frames.empty()) return "a sample could not be decoded";
    return decoder.describe(result.frames.front(), {}).why_software;
  } catch (const Error& error) {
    return error.what();
  }
}

/// Stops a receiver once it has seen enough frames to know their rate.
class ProbeObserver final : public SourceObserver {
 public:
  std::stop_token token() const { return stop_.get_token(); }
  const StreamInfo& stream() const { return stream_; }

  void on_up(const StreamInfo& stream) override { stream_ = stream; }
  void on_frame(Frame frame) override {
    if (++frames_ > 3 && frame.timing.time > std::chrono::milliseconds(200)) stop_.request_stop();
  }
  void on_dropped(DropReason) override {
    if (++dropped_ > 100 && !stream_.codec.empty()) stop_.request_stop();
  }

 private:
  std::stop_source stop_;
  StreamInfo stream_;
  int frames_ = 0;
  int dropped_ = 0;
};

}  // namespace

StreamInfo probe(const SourceSettings& settings, const DecodeTarget& target) {
  SourceSettings once = settings;
  once.loop = false;
  once.max_fps.reset();
  ProbeObserver observer;
  SourceReceiver receiver(once, target, observer);
  for (int attempt = 1;; ++attempt) {
    try {
      receiver.run(observer.token());
      return observer.stream();
    } catch (const SourceSilent&) {
      // A second attempt waits longer for an answer, or asks for the video over UDP.
      if (attempt >= 2 || settings.stall_timeout) throw;
    } catch (const AccessDenied&) {
      throw;
    } catch (const Error&) {
      if (attempt >= 5 || !receiver.has_fallback()) throw;
    }
  }
}

std::vector<DecoderSupport> try_decoders(std::optional<int> cuda_device) {
  ffmpeg::capture_log();
  const auto attempt = [&](CodecId codec, std::string_view sample) {
    return DecoderSupport{StreamFormat{.codec = codec}.codec_name(),
                          cuda_device ? "nvdec" : "software",
                          problem_with(codec, sample, cuda_device)};
  };
  return {attempt(CodecId::h264, h264_sample), attempt(CodecId::hevc, hevc_sample),
          attempt(CodecId::mjpeg, jpeg_sample())};
}

}  // namespace cutwater::ingest
