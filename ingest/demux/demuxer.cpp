#include "ingest/demux/demuxer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "ingest/decode/audio_formats.hpp"
#include "ingest/demux/file_checks.hpp"
#include "ingest/demux/tracks.hpp"
#include "media/ffmpeg/convert.hpp"
#include "media/ffmpeg/log.hpp"

namespace cutwater::ingest {
namespace {

using Kind = Address::Kind;

constexpr std::size_t packets_to_compare_tracks = 64;
constexpr std::size_t most_interleaved_packets = 256;

/// A device's packets point into its own buffers, which are unmapped when it closes.
ffmpeg::PacketPtr copy_of(const AVPacket& packet) {
  ffmpeg::PacketPtr copy = ffmpeg::make_packet();
  ffmpeg::check(av_new_packet(copy.get(), packet.size), "hold a frame");
  ffmpeg::check(av_packet_copy_props(copy.get(), &packet), "hold a frame");
  std::copy_n(packet.data, packet.size, copy->data);
  return copy;
}

}  // namespace

Demuxer::Demuxer(const SourceSettings& settings, std::stop_token stop, Container::Options options)
    : address_(settings.address),
      still_wanted_(options.still_wanted),
      audio_wanted_(settings.audio),
      container_(settings, std::move(stop), std::move(options)) {
  AVFormatContext& input = container_.context();
  if (input.pb) read_up_to_ = avio_tell(input.pb);
  // Polling a snapshot would make an outage of each image, with its events and its recording.
  if (is_live() && holds_images() && is_recording()) {
    throw Error("the URL gives one image; use the camera's MJPEG or RTSP stream");
  }
  // A live stream is not analyzed first: that takes seconds, and the decoder finds out the same.
  if (!is_live()) {
    analyze_tracks(input);
    note_flaw(ffmpeg::take_errors(ffmpeg::LogSource::container));
    if (video_tracks(input).size() > 1) read_ahead(packets_to_compare_tracks);
  } else if (audio_wanted_ && address_.is_url() && !container_.is_mjpeg()) {
    // The sound's format is needed before the first frame, which is worth a short look.
    input.max_analyze_duration = AV_TIME_BASE / 2;
    input.fps_probe_size = 0;
    analyze_tracks(input);
  }
  const bool tracks_may_appear = is_live() && (input.ctx_flags & AVFMTCTX_NOHEADER) != 0;
  if (!tracks_may_appear || !video_tracks(input).empty()) choose_track();
}

void Demuxer::choose_track() {
  AVFormatContext& input = container_.context();
  AVStream* video = best_video_track(input, ahead_);
  if (!video) container_.fail_without_video();
  check_decoder(*video->codecpar, container_.head());
  track_ = video;
  if (audio_wanted_) choose_audio_track();
  for (AVStream* track : std::span(input.streams, input.nb_streams)) {
    if (track != video && track != audio_track_) track->discard = AVDISCARD_ALL;
  }
  std::erase_if(ahead_, [&](const auto& packet) { return !is_wanted(*packet); });
  StreamFormat format = format_of(input, *video);
  // What FFmpeg says of a stream that it has not analyzed is a guess.
  if (container_.is_mjpeg() || (address_.is_url() && !is_recording())) format.frame_rate.reset();
  format_ = std::make_shared<const StreamFormat>(std::move(format));
}

void Demuxer::choose_audio_track() {
  AVFormatContext& input = container_.context();
  const int index = av_find_best_stream(&input, AVMEDIA_TYPE_AUDIO, -1, track_->index, nullptr, 0);
  if (index < 0) return;
  std::optional<StreamFormat> format = ffmpeg::format_of(*input.streams[index]->codecpar);
  // A transport stream has AAC's config in a header before each frame instead.
  if (format->codec == CodecId::aac && format->headers.empty()) {
    format = aac_format(aac_config(format->sample_rate, format->channels));
  }
  if (!format || format->sample_rate <= 0 || format->channels <= 0) return;
  audio_track_ = input.streams[index];
  audio_format_ = std::make_shared<const StreamFormat>(std::move(*format));
}

/// Until the tracks are chosen, any video or sound may be wanted.
bool Demuxer::is_wanted(const AVPacket& packet) {
  const AVStream* track = container_.context().streams[packet.stream_index];
  const AVMediaType type = track->codecpar->codec_type;
  if (!track_ && is_live() && type == AVMEDIA_TYPE_VIDEO) choose_track();
  if (track_) return track == track_ || track == audio_track_;
  return type == AVMEDIA_TYPE_VIDEO || (type == AVMEDIA_TYPE_AUDIO && audio_wanted_ && !is_live());
}

Packet Demuxer::make_audio_packet(ffmpeg::PacketPtr raw) {
  Packet packet = ffmpeg::from_av(std::move(raw), audio_format_, audio_track_->time_base);
  if (audio_format_->codec == CodecId::aac) {
    std::string_view frame = packet.payload.bytes();
    if (const auto config = take_adts_header(frame)) {
      packet.payload = Payload(std::string(frame));
      const auto format = *config != audio_format_->headers ? aac_format(*config) : std::nullopt;
      if (format) packet.format = audio_format_ = std::make_shared<const StreamFormat>(*format);
    }
    if (packet.duration == Duration{}) packet.duration = aac_frame_duration(*audio_format_);
  }
  packet.dts = packet.pts;
  packet.keyframe = true;
  packet.arrived = Clock::now();
  return packet;
}

std::optional<Packet> Demuxer::read() {
  if (container_.is_mjpeg()) return read_mjpeg();
  if (!read_ahead(1)) {
    if (failure_) std::rethrow_exception(failure_);
    if (!is_live()) note_flaw(find_truncation(container_.context(), *track_, read_up_to_));
    return std::nullopt;
  }
  ffmpeg::PacketPtr raw = std::move(ahead_.front());
  ahead_.pop_front();
  if (raw->stream_index != track_->index) return make_audio_packet(std::move(raw));
  const bool corrupt = (raw->flags & AV_PKT_FLAG_CORRUPT) != 0 && !is_before_join(raw->dts);
  read_up_to_ = raw->pos + raw->size;
  if (address_.kind == Kind::device) raw = copy_of(*raw);
  Packet packet = ffmpeg::from_av(std::move(raw), format_, track_->time_base);
  packet.corrupt = corrupt;
  packet.arrived = Clock::now();
  return packet;
}

/// Says whether so many packets are there.
bool Demuxer::read_ahead(std::size_t packets) {
  try {
    while (ahead_.size() < packets && !ended_) {
      ffmpeg::PacketPtr packet = read_any();
      ended_ = !packet;
      if (packet && packet->size > 0 && is_wanted(*packet)) ahead_.push_back(std::move(packet));
    }
  } catch (const Error&) {
    ended_ = true;
    failure_ = std::current_exception();
  }
  return ahead_.size() >= packets;
}

/// Null at the end.
ffmpeg::PacketPtr Demuxer::read_any() {
  AVFormatContext& input = container_.context();
  ffmpeg::PacketPtr packet = ffmpeg::make_packet();
  const int status = av_read_frame(&input, packet.get());
  if (status == AVERROR_EOF && input.pb && input.pb->error < 0) container_.fail(input.pb->error);
  if (status < 0 && status != AVERROR_EOF) container_.fail(status);
  note_flaw(ffmpeg::take_errors(ffmpeg::LogSource::container));
  return status < 0 ? nullptr : std::move(packet);
}

std::optional<Packet> Demuxer::read_mjpeg() {
  std::optional<std::string> image;
  while (!(image = jpeg_splitter_.next())) {
    std::array<unsigned char, 32 << 10> bytes;
    const int size = avio_read_partial(container_.context().pb, bytes.data(), bytes.size());
    if (size == 0 || size == AVERROR_EOF) return std::nullopt;
    if (size < 0) container_.fail(size);
    jpeg_splitter_.feed(
        {reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(size)});
  }
  // Such a stream has no clock, so it is timed by its arrival.
  const Clock::time_point now = Clock::now();
  const Duration time = is_recording() ? no_time : now.time_since_epoch();
  return Packet{.format = format_,
                .payload = Payload(std::move(*image)),
                .pts = time,
                .dts = time,
                .keyframe = true,
                .arrived = now};
}

/// Where two transport streams are joined, their packet counters break, and FFmpeg flags one of the
/// two frames before as corrupt. A keyframe follows. If data was really lost there, the decoder
/// finds the damage, except that of H.265: for it, the timestamps must also show the join.
bool Demuxer::is_before_join(std::int64_t dts) {
  if (!is_recording() || !has_discontinuous_time()) return false;
  int frames = 0;
  for (std::size_t at = 0; frames < 2 && at < most_interleaved_packets && read_ahead(at + 1);
       ++at) {
    const AVPacket& next = *ahead_[at];
    if (next.stream_index != track_->index) continue;
    ++frames;
    const double step =
        (static_cast<double>(next.dts) - std::exchange(dts, next.dts)) * av_q2d(track_->time_base);
    const bool time_jumps = step <= 0 || step > 1;
    if (next.flags & AV_PKT_FLAG_KEY && (format_->codec != CodecId::hevc || time_jumps))
      return true;
  }
  return false;
}

FileInfo Demuxer::file_info() const {
  if (holds_images()) return {};
  const std::int64_t duration = container_.context().duration;
  FileInfo info{.duration = ffmpeg::to_duration(duration, {1, AV_TIME_BASE})};
  if (const auto* created =
          av_dict_get(container_.context().metadata, "creation_time", nullptr, 0)) {
    info.creation_time = created->value;
  }
  if (track_->nb_frames > 0) {
    info.frames = track_->nb_frames;
  } else if (info.duration && format_->frame_rate) {
    info.frames = std::llround(to_seconds(*info.duration) * format_->frame_rate->value());
  }
  return info;
}

int Demuxer::other_video_tracks() const {
  const bool unread_video = container_.is_motion_photo() && still_wanted_;
  return static_cast<int>(video_tracks(container_.context()).size()) - (unread_video ? 0 : 1);
}

bool Demuxer::holds_images() const {
  return container_.is_format("image2") ||
         std::string_view(container_.context().iformat->name).ends_with("_pipe");
}

bool Demuxer::is_recording() const {
  return !is_live() || container_.is_format("hls") || container_.is_format("dash") ||
         (address_.location.starts_with("http") && avio_size(container_.context().pb) > 0);
}

bool Demuxer::has_discontinuous_time() const {
  return (container_.context().iformat->flags & AVFMT_TS_DISCONT) != 0;
}

void Demuxer::note_flaw(std::string flaw) {
  if (flaw_.empty()) flaw_ = std::move(flaw);
}

}  // namespace cutwater::ingest
