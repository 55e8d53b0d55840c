#include "media/gstreamer/app_source.hpp"

#include <span>

#include <fmt/ranges.h>
#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

namespace cutwater::gst {
namespace {

std::string colorimetry_of(const StreamFormat& format) {
  const ColorTags& color = format.color;
  const GstVideoColorimetry colorimetry{
      color.full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235,
      gst_video_color_matrix_from_iso(color.matrix_at(format.size.height)),
      gst_video_transfer_function_from_iso(color.transfer),
      gst_video_color_primaries_from_iso(color.primaries)};
  return GlibText(gst_video_colorimetry_to_string(&colorimetry)).get();
}

/// MP4 and FLV give the length of each NAL unit in place of a start code. Their headers start
/// with 1.
bool is_annex_b(const StreamFormat& format) {
  const bool has_nal_units = format.codec == CodecId::h264 || format.codec == CodecId::hevc;
  return has_nal_units && !format.headers.starts_with('\1');
}

std::string codec_data_of(const StreamFormat& format) {
  return fmt::format(
      "codec_data=(buffer){:02x}",
      fmt::join(std::span(reinterpret_cast<const std::uint8_t*>(format.headers.data()),
                          format.headers.size()),
                ""));
}

std::string audio_caps_of(const StreamFormat& format) {
  const std::string shape = fmt::format("rate={},channels={}", format.sample_rate, format.channels);
  if (format.codec == CodecId::alaw) return "audio/x-alaw," + shape;
  if (format.codec == CodecId::mulaw) return "audio/x-mulaw," + shape;
  if (format.codec == CodecId::opus) return "audio/x-opus,channel-mapping-family=0," + shape;
  return fmt::format("audio/mpeg,mpegversion=4,stream-format=raw,{},{}", shape,
                     codec_data_of(format));
}

GstBuffer* share(const Payload& payload) {
  const std::string_view bytes = payload.bytes();
  return gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, const_cast<char*>(bytes.data()),
                                     bytes.size(), 0, bytes.size(), new Payload(payload),
                                     [](void* kept) { delete static_cast<Payload*>(kept); });
}

}  // namespace

std::string caps_of(const StreamFormat& format) {
  if (format.sample_rate > 0) return audio_caps_of(format);
  const Ratio rate = format.nominal_rate();
  const Ratio aspect = format.sample_aspect.value_or(Ratio{});
  const std::string shape = fmt::format("width={},height={},framerate={}/{}", format.size.width,
                                        format.size.height, rate.numerator, rate.denominator);
  if (format.codec == CodecId::mjpeg) return "image/jpeg," + shape;
  if (format.codec != CodecId::raw) {
    const bool h264 = format.codec == CodecId::h264;
    const std::string framing =
        is_annex_b(format) ? "byte-stream"
                           : fmt::format("{},{}", h264 ? "avc" : "hvc1", codec_data_of(format));
    return fmt::format("video/x-{},stream-format={},alignment=au,{}", h264 ? "h264" : "h265",
                       framing, shape);
  }
  return fmt::format("video/x-raw,format=I420,{},pixel-aspect-ratio={}/{},colorimetry={}", shape,
                     aspect.numerator, aspect.denominator, colorimetry_of(format));
}

AppSource::AppSource(GstElement* pipeline, const char* name, unsigned backlog)
    : element_(gst_bin_get_by_name(GST_BIN(pipeline), name)), backlog_(backlog) {
  g_object_set(element_.get(), "is-live", TRUE, "format", GST_FORMAT_TIME, "max-bytes", guint64{0},
               "emit-signals", FALSE, nullptr);
}

AppSource::Outcome AppSource::push(const Packet& packet, std::optional<Duration> origin) {
  const bool independent = packet.keyframe || packet.track == Track::audio;
  decodable_ = (decodable_ || independent) && queued() < backlog_ + extra_backlog_;
  if (!decodable_) return start_ ? Outcome::dropped : Outcome::not_started;

  GstAppSrc* source = GST_APP_SRC(element_.get());
  Payload payload = packet.payload;
  if (packet.format != format_ || !start_) {
    // A camera may have sent its parameter sets only in its session description.
    if (is_annex_b(*packet.format))
      payload = Payload(std::string(packet.format->headers).append(payload.bytes()));
    format_ = packet.format;
    const Owned<GstCaps, gst_caps_unref> caps(gst_caps_from_string(caps_of(*format_).c_str()));
    gst_app_src_set_caps(source, caps.get());
  }
  GstBuffer* buffer = share(payload);
  const Duration start = start_.value_or(origin.value_or(packet.dts));
  GST_BUFFER_PTS(buffer) = (packet.pts - start).count();
  GST_BUFFER_DTS(buffer) = (packet.dts - start).count();
  if (!independent) GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  // A pipeline that is starting or stopping refuses it.
  decodable_ = gst_app_src_push_buffer(source, buffer) == GST_FLOW_OK;
  if (!decodable_) return Outcome::not_started;
  start_ = start;
  return Outcome::sent;
}

void AppSource::fail() {
  const Owned<GError, g_error_free> error(
      g_error_new_literal(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, "the output is gone"));
  gst_element_post_message(element_.get(),
                           gst_message_new_error(GST_OBJECT(element_.get()), error.get(), nullptr));
}

std::uint64_t AppSource::queued() const {
  return gst_app_src_get_current_level_buffers(GST_APP_SRC(element_.get()));
}

}  // namespace cutwater::gst
