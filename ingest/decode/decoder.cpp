#include "ingest/decode/decoder.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "media/ffmpeg/convert.hpp"
#include "media/ffmpeg/log.hpp"

namespace cutwater::ingest {
namespace {

/// More packets than any codec holds back.
constexpr std::size_t remembered_packets = 64;
constexpr int tolerated_nvdec_failures = 3;

/// Something went wrong on the GPU that software can get around.
class NvdecFailure : public Error {
 public:
  using Error::Error;
};

bool was_concealed(const AVFrame& frame) {
  // The JPEG decoder only logs that it ran out of data.
  const std::string complaints = ffmpeg::take_errors(ffmpeg::LogSource::codec);
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0 ||
         complaints.find("overread") != std::string::npos;
}

}  // namespace

Decoder::Decoder(std::shared_ptr<const StreamFormat> format, const DecodeTarget& target,
                 DecoderChoice choice, StreamClock::Pace pace)
    : format_(std::move(format)),
      pace_(pace),
      host_(target.host_allocator),
      maker_(format_, host_) {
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
  open();
}

Decoder::Yield Decoder::decode(const Packet& packet) {
  Yield yield;
  if (needs_key_ && !packet.keyframe) return {.lost = 1};
  needs_key_ = false;
  started_ = started_ || packet.keyframe;
  if (packet.keyframe && best_thread_count() != threads_) {
    exchange(nullptr, yield);
    if (nvdec_) abandon_nvdec(codec_->refusal());
    open();
  }
  const ffmpeg::PacketPtr data = ffmpeg::to_av(packet, ffmpeg::nanoseconds);
  sent_.push_front({data->pts, packet.arrived, packet.corrupt});
  if (sent_.size() > remembered_packets) sent_.pop_back();
  try {
    exchange(data.get(), yield);
  } catch (const NvdecFailure& failure) {
    abandon_nvdec(failure.what());
    open();
    needs_key_ = true;
    return decode(packet);
  }
  return yield;
}

Decoder::Yield Decoder::finish() {
  Yield yield;
  exchange(nullptr, yield);
  maker_.finish(yield.frames);
  return yield;
}

StreamInfo Decoder::describe(const Decoded& frame, Ratio frame_rate) const {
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

void Decoder::exchange(const AVPacket* packet, Yield& yield) {
  ffmpeg::take_errors(ffmpeg::LogSource::codec);
  if (const int status = codec_->send(packet); status < 0) note_failure(status, yield);
  // A codec that is being drained may fail for every frame that it holds, but not for ever.
  for (std::size_t failures = 0; failures < remembered_packets;) {
    ffmpeg::FramePtr frame = ffmpeg::make_frame();
    const int status = codec_->receive(*frame);
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    if (status >= 0) {
      deliver(std::move(frame), yield);
    } else {
      note_failure(status, yield);
      ++failures;
    }
  }
}

void Decoder::note_failure(int status, Yield& yield) {
  if (nvdec_ && codec_->refusal().empty() && status != AVERROR_INVALIDDATA && --nvdec_credit_ < 0) {
    throw NvdecFailure("NVDEC failed: " + ffmpeg::describe(status));
  }
  if (!started_) return;
  ++yield.lost;
  tainted_ = true;
}

void Decoder::deliver(ffmpeg::FramePtr frame, Yield& yield) {
  const auto found = std::ranges::find(sent_, frame->pts, &Sent::pts);
  const Sent& sent = found != sent_.end() ? *found : sent_.front();
  const bool damaged = was_concealed(*frame) || sent.corrupt;
  tainted_ = damaged || (tainted_ && frame->key_frame == 0);
  const bool by_nvdec = frame->format == AV_PIX_FMT_CUDA;
  software_size_ = by_nvdec ? Size{} : Size{frame->width, frame->height};
  if (by_nvdec) nvdec_credit_ = tolerated_nvdec_failures;

  const Decoded decoded{
      .stamp = {ffmpeg::to_duration(frame->best_effort_timestamp, ffmpeg::nanoseconds),
                format_->frame_rate ? format_->frame_rate : codec_->frame_rate(), sent.arrived},
      .damage = damaged    ? Damage::own
                : tainted_ ? Damage::inherited
                           : Damage::none,
      .by_nvdec = by_nvdec};
  try {
    maker_.add(std::move(frame), nvdec_.get(), decoded, yield.frames);
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    if (by_nvdec) throw NvdecFailure(error.what());
    throw;
  }
}

}  // namespace cutwater::ingest
