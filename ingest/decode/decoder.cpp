#include "ingest/decode/decoder.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "media/ffmpeg/compat.hpp"
#include "media/ffmpeg/convert.hpp"
#include "media/ffmpeg/log.hpp"

namespace cutwater::ingest {
namespace {

/// More packets than any codec holds back.
constexpr std::size_t remembered_packets = 64;
constexpr int tolerated_nvdec_failures = 3;

/// NVDEC has failed, and software can take over.
class NvdecFailure : public Error {
 public:
  using Error::Error;
};

bool was_concealed(const AVFrame& frame) {
  // The JPEG decoder only logs that it ran out of data.
  const std::string errors = ffmpeg::take_errors(ffmpeg::LogSource::codec);
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0 ||
         errors.find("overread") != std::string::npos;
}

}  // namespace

Decoder::Decoder(std::shared_ptr<const StreamFormat> format, const DecodeTarget& target,
                 DecoderChoice choice, StreamClock::Pace pace)
    : format_(std::move(format)),
      pace_(pace),
      host_(target.host_allocator),
      converter_(format_, host_) {
  if (choice != DecoderChoice::software && target.cuda_device) {
    try {
      nvdec_ = open_nvdec(*target.cuda_device);
    } catch (const DeviceLost&) {
      throw;
    } catch (const Error& error) {
      why_software_ = error.what();
    }
  } else if (choice == DecoderChoice::nvdec) {
    why_software_ = "the camera does not run on a GPU";
  }
  // FFmpeg's H.265 decoder puts out pictures even before it has all that they refer to.
  if (pace == StreamClock::Pace::live && format_->codec == CodecId::hevc) damage_.note_damage(-1);
  open();
}

DecodeResult Decoder::decode(const Packet& packet) {
  DecodeResult result;
  if (needs_key_ && !packet.keyframe) return {.lost = 1};
  needs_key_ = false;
  started_ = started_ || packet.keyframe;
  if (packet.keyframe && best_thread_count() != threads_) {
    exchange(nullptr, result);
    if (nvdec_) abandon_nvdec(codec_->refusal());
    open();
  }
  const ffmpeg::PacketPtr data = ffmpeg::to_av(packet, ffmpeg::nanoseconds);
  sent_.push_front({data->pts, packet.arrived, packet.corrupt, damage_.add(packet)});
  if (sent_.size() > remembered_packets) sent_.pop_back();
  try {
    // FFmpeg opens NVDEC with the first packet.
    const bool opens_nvdec = nvdec_ && sent_.size() == 1;
    const auto turn = opens_nvdec ? nvdec_->turn_to_open() : std::unique_lock<std::mutex>();
    exchange(data.get(), result);
  } catch (const NvdecFailure& failure) {
    abandon_nvdec(failure.what());
    open();
    needs_key_ = true;
    return decode(packet);
  }
  return result;
}

DecodeResult Decoder::finish() {
  DecodeResult result;
  exchange(nullptr, result);
  converter_.finish(result.frames);
  return result;
}

StreamInfo Decoder::describe(const DecodedFrame& frame, Ratio frame_rate) const {
  StreamInfo info{.codec = format_->codec_name(),
                  .decoder = frame.by_nvdec ? "nvdec" : "software",
                  .size = frame.picture.size(),
                  .frame_rate = frame_rate};
  if (!frame.by_nvdec) info.why_software = nvdec_ ? codec_->refusal() : why_software_;
  return info;
}

void Decoder::open() {
  threads_ = best_thread_count();
  codec_.emplace(*format_, host_, nvdec_.get(), threads_);
}

void Decoder::abandon_nvdec(std::string reason) {
  why_software_ = std::move(reason);
  codec_.reset();
  nvdec_.reset();
}

/// One core keeps up with a live 1080p stream, with no delay. Larger ones need a few.
int Decoder::best_thread_count() const {
  if (pace_ == StreamClock::Pace::recorded) return nvdec_ ? 1 : 0;
  return software_size_.area() > Size{2048, 1536}.area() ? 4 : 1;
}

void Decoder::exchange(const AVPacket* packet, DecodeResult& result) {
  ffmpeg::take_errors(ffmpeg::LogSource::codec);
  if (const int status = codec_->send(packet); status < 0) note_failure(status, result);
  // While it is drained, a codec may fail once for each frame that it holds.
  for (std::size_t failures = 0; failures < remembered_packets;) {
    ffmpeg::FramePtr frame = ffmpeg::make_frame();
    const int status = codec_->receive(*frame);
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    if (status >= 0) {
      deliver(std::move(frame), result);
    } else {
      note_failure(status, result);
      ++failures;
    }
  }
}

void Decoder::note_failure(int status, DecodeResult& result) {
  if (nvdec_ && codec_->refusal().empty() && status != AVERROR_INVALIDDATA &&
      --nvdec_retries_ < 0) {
    throw NvdecFailure("NVDEC failed: " + ffmpeg::describe(status));
  }
  if (!started_) return;
  ++result.lost;
  damage_.note_damage(sent_.front().position.index);
}

void Decoder::deliver(ffmpeg::FramePtr frame, DecodeResult& result) {
  const auto found = std::ranges::find(sent_, frame->pts, &Sent::pts);
  const Sent& sent = found != sent_.end() ? *found : sent_.front();
  const bool damaged = was_concealed(*frame) || sent.corrupt;
  if (damaged) damage_.note_damage(sent.position.index);
  if (ffmpeg::is_keyframe(*frame)) damage_.note_keyframe(sent.position.index);
  const bool affected = damage_.is_affected(sent.position);
  const bool by_nvdec = frame->format == AV_PIX_FMT_CUDA;
  software_size_ = by_nvdec ? Size{} : Size{frame->width, frame->height};
  if (by_nvdec) nvdec_retries_ = tolerated_nvdec_failures;

  const DecodedFrame decoded{
      .time = {ffmpeg::to_duration(frame->best_effort_timestamp, ffmpeg::nanoseconds),
               format_->frame_rate ? format_->frame_rate : codec_->frame_rate(), sent.arrived},
      .damage = damaged    ? Damage::own
                : affected ? Damage::inherited
                           : Damage::none,
      .by_nvdec = by_nvdec};
  try {
    converter_.add(std::move(frame), nvdec_.get(), decoded, result.frames);
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    if (by_nvdec) throw NvdecFailure(error.what());
    throw;
  }
}

}  // namespace cutwater::ingest
