#include "ingest/demux/demuxer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <unistd.h>

extern "C" {
#include <libavdevice/avdevice.h>
}

#include "ingest/live/connection.hpp"
#include "media/ffmpeg/convert.hpp"
#include "media/ffmpeg/log.hpp"

namespace cutwater::ingest {
namespace {

using Kind = Address::Kind;

constexpr const char* not_video = "not a video or an image in any format that FFmpeg knows";

std::span<AVStream*> streams_of(const AVFormatContext& input) {
  return {input.streams, input.nb_streams};
}

/// Names what is wrong with a file more exactly than FFmpeg would.
void check_file(const std::filesystem::path& file) {
  if (access(file.c_str(), R_OK) != 0) {
    throw Error(errno == ENOENT ? "no such file"
                                : "cannot read the file: " + ffmpeg::describe(AVERROR(errno)));
  }
  if (is_directory(file)) throw Error("a folder, not a file");
  if (is_regular_file(file) && file_size(file) == 0) throw Error("the file is empty");
}

std::string url_of(const Address& address) {
  if (address.kind == Kind::standard_input) return "pipe:0";
  if (address.kind == Kind::file) return "file:" + address.location;
  return address.with_credentials();
}

void set_tls_options(AVDictionary** options, const SourceSettings& settings) {
  av_dict_set(options, "tls_verify", "1", 0);
  if (!settings.ca_file.empty()) av_dict_set(options, "ca_file", settings.ca_file.c_str(), 0);
}

AVDictionary* options_for(const SourceSettings& settings) {
  AVDictionary* options = nullptr;
  av_dict_set(&options, "pattern_type", "none", 0);  // A % in an image's name is just that.
  if (settings.address.kind == Kind::network) {
    set_tls_options(&options, settings);
    av_dict_set(&options, "protocol_whitelist", "http,https,tcp,tls,crypto,srt,rtmp,rtmps", 0);
    av_dict_set(&options, "passphrase", settings.address.password.c_str(), 0);
  }
  return options;
}

/// Finds the streams' sizes and rates. FFmpeg decodes a little for that, but no oversized picture.
void study(AVFormatContext& input) {
  std::vector<AVDictionary*> options(input.nb_streams);
  const auto limit = static_cast<std::int64_t>(Size{max_picture_side, max_picture_side}.area());
  for (AVDictionary*& stream : options) av_dict_set_int(&stream, "max_pixels", limit, 0);
  avformat_find_stream_info(&input, options.data());
  for (AVDictionary*& stream : options) av_dict_free(&stream);
}

/// The largest moving picture. Cover art is none, nor is the text that FFmpeg offers to draw.
AVStream* best_video(const AVFormatContext& input) {
  AVStream* best = nullptr;
  for (AVStream* stream : streams_of(input)) {
    const AVCodecParameters& video = *stream->codecpar;
    if (video.codec_type != AVMEDIA_TYPE_VIDEO || video.codec_id == AV_CODEC_ID_ANSI ||
        video.codec_id == AV_CODEC_ID_BINTEXT ||
        (stream->disposition & AV_DISPOSITION_ATTACHED_PIC)) {
      continue;
    }
    if (!best || video.height > best->codecpar->height) best = stream;
  }
  return best;
}

bool has_audio(const AVFormatContext& input) {
  return std::ranges::any_of(streams_of(input), [](const AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && stream->codecpar->sample_rate > 0;
  });
}

std::shared_ptr<StreamFormat> format_of(AVFormatContext& input, AVStream& stream) {
  auto format = std::make_shared<StreamFormat>(ffmpeg::format_of(*stream.codecpar));
  format->frame_rate = ffmpeg::if_positive(av_guess_frame_rate(&input, &stream, nullptr));
  format->sample_aspect = ffmpeg::if_positive(stream.sample_aspect_ratio);
  std::size_t size = 0;
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
  if (size == sizeof(DisplayMatrix)) std::memcpy(format->display.emplace().data(), matrix, size);
  return format;
}

/// RTMP has no status for it, only words.
bool is_denial(int status, std::string_view complaints) {
  return status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN ||
         complaints.starts_with("No credentials set") ||
         complaints.starts_with("Incorrect username") ||
         complaints.starts_with("Authentication failed");
}

}  // namespace

Demuxer::Demuxer(SourceSettings settings, std::stop_token stop)
    : settings_(std::move(settings)), stop_(std::move(stop)) {
  ffmpeg::capture_log();
  ffmpeg::take_errors(ffmpeg::LogSource::container);
  open();
  // Each poll of it would be an outage, with its events and a recording of one frame.
  if (settings_.address.kind == Kind::network && holds_images() && is_recording()) {
    throw Error("the URL gives one image; use the camera's MJPEG or RTSP stream");
  }
  // A live stream is not studied first: that takes seconds, and the decoder finds out the same.
  if (settings_.address.kind != Kind::network) {
    study(*input_);
    note_flaw(ffmpeg::take_errors(ffmpeg::LogSource::container));
  }
  if (settings_.address.kind != Kind::network || best_video(*input_) ||
      !(input_->ctx_flags & AVFMTCTX_NOHEADER)) {
    choose_stream();
  }
}

void Demuxer::open() {
  const Address& address = settings_.address;
  const AVInputFormat* forced = nullptr;
  if (address.kind == Kind::file) check_file(address.location);
  if (address.kind == Kind::device) {
    avdevice_register_all();
    forced = av_find_input_format("v4l2");
  }

  AVFormatContext* input = ffmpeg::allocated(avformat_alloc_context());
  input->interrupt_callback = {
      [](void* self) -> int { return static_cast<Demuxer*>(self)->stop_.stop_requested(); }, this};
  if (address.kind == Kind::standard_input) input->pb = standard_input_.emplace(stop_).io();
  // HLS does not hand the TLS options on to its segments.
  input->opaque = this;
  open_nested_ =
      std::exchange(input->io_open, [](AVFormatContext* context, AVIOContext** io, const char* url,
                                       int flags, AVDictionary** options) {
        const auto& self = *static_cast<Demuxer*>(context->opaque);
        if (options) set_tls_options(options, self.settings_);
        return self.open_nested_(context, io, url, flags, options);
      });

  AVDictionary* options = options_for(settings_);
  const int status = avformat_open_input(&input, url_of(address).c_str(), forced, &options);
  av_dict_free(&options);
  if (status < 0) fail(status);
  input_.reset(input);
  if (input->pb) read_up_to_ = avio_tell(input->pb);
  ffmpeg::take_errors(ffmpeg::LogSource::container);
}

void Demuxer::choose_stream() {
  AVStream* video = best_video(*input_);
  if (!video) throw Error(has_audio(*input_) ? "there is only audio, and no video" : not_video);
  for (AVStream* stream : streams_of(*input_)) {
    if (stream != video) stream->discard = AVDISCARD_ALL;
  }
  const auto format = format_of(*input_, *video);
  if (settings_.address.kind == Kind::network && !is_recording()) format->frame_rate.reset();
  format_ = format;
  stream_ = video;
}

std::optional<Packet> Demuxer::read() {
  ffmpeg::PacketPtr raw = ffmpeg::make_packet();
  AVPacket& data = *raw;
  do {
    av_packet_unref(&data);
    const int status = av_read_frame(input_.get(), &data);
    if (status == AVERROR_EOF && input_->pb && input_->pb->error < 0) fail(input_->pb->error);
    if (status < 0 && status != AVERROR_EOF) fail(status);
    note_flaw(ffmpeg::take_errors(ffmpeg::LogSource::container));
    if (status == AVERROR_EOF) {
      // This demuxer drops half a frame without a word.
      if (is_format("yuv4mpegpipe") && avio_tell(input_->pb) > read_up_to_) {
        note_flaw("it ends in the middle of a frame");
      }
      return std::nullopt;
    }
    if (!stream_ && best_video(*input_)) choose_stream();
  } while (!stream_ || data.stream_index != stream_->index || data.size == 0);

  read_up_to_ = data.pos + data.size;
  Packet packet = ffmpeg::from_av(std::move(raw), format_, stream_->time_base);
  packet.arrived = Clock::now();
  if (settings_.address.kind == Kind::network && is_format("mpjpeg")) {
    // Such a stream has no clock, and FFmpeg would make up 25 frames a second.
    packet.pts = packet.dts = packet.arrived.time_since_epoch();
  }
  return packet;
}

Extent Demuxer::extent() const {
  if (holds_images()) return {};
  Extent extent{.duration = ffmpeg::to_duration(input_->duration, {1, AV_TIME_BASE})};
  if (stream_->nb_frames > 0) {
    extent.frames = stream_->nb_frames;
  } else if (extent.duration && format_->frame_rate) {
    extent.frames = std::llround(to_seconds(*extent.duration) * format_->frame_rate->value());
  }
  return extent;
}

bool Demuxer::holds_images() const {
  return is_format("image2") || std::string_view(input_->iformat->name).ends_with("_pipe");
}

bool Demuxer::is_recording() const {
  if (settings_.address.kind != Kind::network) return settings_.address.kind != Kind::device;
  return is_format("hls") || is_format("dash") ||
         (settings_.address.location.starts_with("http") && avio_size(input_->pb) > 0);
}

void Demuxer::note_flaw(std::string flaw) {
  if (flaw_.empty()) flaw_ = std::move(flaw);
}

void Demuxer::fail(int status) const {
  const Address& address = settings_.address;
  if (stop_.stop_requested()) throw Error("interrupted");
  if (standard_input_ && standard_input_->io()->bytes_read == 0) throw Error("it is empty");
  const std::string complaints = ffmpeg::take_errors(ffmpeg::LogSource::container);
  if (is_denial(status, complaints)) throw AccessDenied(address);
  if (!input_ && status == AVERROR(EIO) && address.location.starts_with("srt:") &&
      complaints.starts_with("Connection to")) {
    throw Error(
        "the SRT peer is away, or turned the call down; check the passphrase and the stream ID");
  }
  const std::string details = address.scrubbed(complaints);
  std::string message = ffmpeg::describe(status);
  // RTMP and SRT report every broken link so.
  if (address.kind == Kind::network && status == AVERROR(EIO) && details.empty()) {
    message = "the source closed the connection";
  }
  if (!input_ &&
      (status == AVERROR_INVALIDDATA || (!address.is_url() && address.kind != Kind::device))) {
    message = details.empty() ? not_video : "truncated, corrupt or not a video";
  }
  throw Error(details.empty() ? message : fmt::format("{} ({})", message, details));
}

}  // namespace cutwater::ingest
