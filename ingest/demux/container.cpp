#include "ingest/demux/container.hpp"

#include <map>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

extern "C" {
#include <libavdevice/avdevice.h>
}

#include "core/base/file.hpp"
#include "ingest/demux/file_checks.hpp"
#include "ingest/demux/mjpeg_stream.hpp"
#include "ingest/demux/tracks.hpp"
#include "ingest/live/connection.hpp"
#include "media/ffmpeg/log.hpp"

namespace cutwater::ingest {
namespace {

using Kind = Address::Kind;

constexpr const char* not_video = "not a video or an image in any format that FFmpeg knows";

/// FFmpeg's name for the format that the device is set to, or null. Given none, FFmpeg would switch
/// the device to a raw format, in which many webcams manage only a few frames a second.
const char* current_format_of(const std::string& device) {
  static const std::map<std::uint32_t, const char*> names{
      {V4L2_PIX_FMT_MJPEG, "mjpeg"},     {V4L2_PIX_FMT_JPEG, "mjpeg"},
      {V4L2_PIX_FMT_H264, "h264"},       {V4L2_PIX_FMT_YUYV, "yuyv422"},
      {V4L2_PIX_FMT_UYVY, "uyvy422"},    {V4L2_PIX_FMT_NV12, "nv12"},
      {V4L2_PIX_FMT_YUV420, "yuv420p"},  {V4L2_PIX_FMT_YUV422P, "yuv422p"},
      {V4L2_PIX_FMT_GREY, "gray"},       {V4L2_PIX_FMT_Y16, "gray16le"},
      {V4L2_PIX_FMT_RGB24, "rgb24"},     {V4L2_PIX_FMT_BGR24, "bgr24"},
      {V4L2_PIX_FMT_RGB565, "rgb565le"}, {V4L2_PIX_FMT_XBGR32, "bgr0"}};
  const Descriptor descriptor(open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  if (ioctl(descriptor.get(), VIDIOC_G_FMT, &format) != 0) return nullptr;
  const auto found = names.find(format.fmt.pix.pixelformat);
  return found != names.end() ? found->second : nullptr;
}

void set_tls_options(AVDictionary** options, const SourceSettings& settings) {
  av_dict_set(options, "tls_verify", "1", 0);
  if (!settings.ca_file.empty()) av_dict_set(options, "ca_file", settings.ca_file.c_str(), 0);
}

/// RTMP has no status code for a refused login, so FFmpeg's messages are matched.
bool is_denial(int status, std::string_view errors) {
  return status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN ||
         errors.starts_with("No credentials set") || errors.starts_with("Incorrect username") ||
         errors.starts_with("Authentication failed");
}

}  // namespace

Container::Container(SourceSettings settings, std::stop_token stop, Options options)
    : settings_(std::move(settings)), stop_(std::move(stop)) {
  ffmpeg::capture_log();
  ffmpeg::take_errors(ffmpeg::LogSource::container);
  const Address& address = settings_.address;
  std::string url = "pipe:0";
  const char* format = nullptr;
  ffmpeg::OptionMap demuxer_options{{"pattern_type", "none"}};  // A % in a name is no pattern.
  if (options.transport_stream) {
    callback_input_.emplace(std::move(options.transport_stream));
    format = "mpegts";
  } else if (address.kind == Kind::standard_input) {
    callback_input_.emplace(standard_input_reader(stop_));
  } else if (address.kind == Kind::file) {
    url = "file:" + address.location;
    head_ = check_file(address.location);
    motion_photo_video_ = find_motion_photo_video(address.location, head_);
    if (motion_photo_video_ && !options.still_wanted) {
      url = fmt::format("subfile,,start,{},end,0,,:{}", *motion_photo_video_, url);
      format = "mp4";
    }
  } else if (address.kind == Kind::device) {
    avdevice_register_all();
    url = address.location;
    format = "v4l2";
    if (const char* current = current_format_of(url)) demuxer_options["input_format"] = current;
  } else {
    url = address.with_credentials();
    demuxer_options["protocol_whitelist"] = "http,https,tcp,tls,crypto,srt,rtmp,rtmps";
    demuxer_options["passphrase"] = address.password;
  }

  ffmpeg::Dictionary dictionary(demuxer_options);
  AVFormatContext* context = ffmpeg::allocated(avformat_alloc_context());
  if (callback_input_) context->pb = callback_input_->io();
  context->opaque = this;
  context->interrupt_callback = {
      [](void* self) -> int { return static_cast<Container*>(self)->is_interrupted(); }, this};
  default_open_ = context->io_open;
  context->io_open = [](AVFormatContext* from, AVIOContext** io, const char* to, int flags,
                        AVDictionary** with) {
    return static_cast<Container*>(from->opaque)->open_url(*from, io, to, flags, with);
  };
  const int status = avformat_open_input(
      &context, url.c_str(), format ? av_find_input_format(format) : nullptr, dictionary.get());
  if (status < 0) fail(status);
  context_.reset(context);
  ffmpeg::take_errors(ffmpeg::LogSource::container);
}

/// Opens the source's own URL, and those of an HLS stream's playlists and segments.
int Container::open_url(AVFormatContext& context, AVIOContext** io, const char* url, int flags,
                        AVDictionary** options) {
  const bool network = settings_.address.kind == Kind::network;
  ffmpeg::Dictionary none({});
  if (!options) options = none.get();
  set_tls_options(options, settings_);
  opening_with_ = network ? options : nullptr;
  const int status = default_open_(&context, io, url, flags, options);
  opening_with_ = nullptr;
  // libavformat probes for a format only if none is set once the URL is open.
  if (status >= 0 && network && !context.iformat &&
      settings_.address.location.starts_with("http") && is_mjpeg_stream(**io)) {
    mjpeg_ = true;
    context.iformat = av_find_input_format("mjpeg");
  }
  return status;
}

/// libavformat asks this before every read. An RTMP login takes three connections, and each uses
/// up the TLS options, so they are put back here. Otherwise only the first would be checked.
bool Container::is_interrupted() {
  if (opening_with_) set_tls_options(opening_with_, settings_);
  return stop_.stop_requested();
}

void Container::fail(int status) const {
  const Address& address = settings_.address;
  if (stop_.stop_requested()) throw Error("interrupted");
  if (callback_input_) callback_input_->rethrow_failure();
  if (callback_input_ && head().empty()) throw Error("it is empty");
  if (!context_) reject_known_format(head());
  const std::string errors = ffmpeg::take_errors(ffmpeg::LogSource::container);
  if (is_denial(status, errors)) throw AccessDenied(address);
  if (!context_ && status == AVERROR(EIO) && address.location.starts_with("srt:") &&
      errors.starts_with("Connection to")) {
    throw Error(
        "the SRT peer is away, or turned the call down; check the passphrase and the stream ID");
  }
  const std::string details = address.scrubbed(errors);
  std::string message = ffmpeg::describe(status);
  // This is how RTMP and SRT report every broken link.
  if (address.kind == Kind::network && status == AVERROR(EIO) && details.empty()) {
    message = "the source closed the connection";
  }
  if (!context_ &&
      (status == AVERROR_INVALIDDATA || (!address.is_url() && address.kind != Kind::device))) {
    message = details.empty() ? not_video : "truncated, corrupt or not a video";
  }
  throw Error(details.empty() ? message : fmt::format("{} ({})", message, details));
}

void Container::fail_without_video() const {
  reject_known_format(head());
  throw Error(has_audio(*context_) ? "there is only audio, and no video" : not_video);
}

}  // namespace cutwater::ingest
