#include "media/gstreamer/app_source.hpp"

#include <fmt/core.h>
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
  return Text(gst_video_colorimetry_to_string(&colorimetry)).get();
}

GstBuffer* share(const Payload& payload) {
  const std::string_view bytes = payload.bytes();
  return gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, const_cast<char*>(bytes.data()),
                                     bytes.size(), 0, bytes.size(), new Payload(payload),
                                     [](void* kept) { delete static_cast<Payload*>(kept); });
}

}  // namespace

std::string caps_of(const StreamFormat& format) {
  const Ratio rate = format.nominal_rate();
  const Ratio aspect = format.sample_aspect.value_or(Ratio{});
  const std::string shape = fmt::format("width={},height={},framerate={}/{}", format.size.width,
                                        format.size.height, rate.numerator, rate.denominator);
  if (format.codec == CodecId::mjpeg) return "image/jpeg," + shape;
  if (format.codec == CodecId::h264) {
    return "video/x-h264,stream-format=byte-stream,alignment=au," + shape;
  }
  return fmt::format("video/x-raw,format=I420,{},pixel-aspect-ratio={}/{},colorimetry={}", shape,
                     aspect.numerator, aspect.denominator, colorimetry_of(format));
}

AppSource::AppSource(GstElement* pipeline, unsigned backlog)
    : element_(gst_bin_get_by_name(GST_BIN(pipeline), "source")), backlog_(backlog) {
  g_object_set(element_.get(), "is-live", TRUE, "format", GST_FORMAT_TIME, "max-bytes", guint64{0},
               "emit-signals", FALSE, nullptr);
}

AppSource::Outcome AppSource::push(const Packet& packet) {
  decodable_ = (decodable_ || packet.keyframe) && queued() < backlog_;
  if (!decodable_) return start_ ? Outcome::dropped : Outcome::not_started;

  GstAppSrc* source = GST_APP_SRC(element_.get());
  if (packet.format != format_) {
    format_ = packet.format;
    const Owned<GstCaps, gst_caps_unref> caps(gst_caps_from_string(caps_of(*format_).c_str()));
    gst_app_src_set_caps(source, caps.get());
  }
  GstBuffer* buffer = share(packet.payload);
  const Duration start = start_.value_or(packet.dts);
  GST_BUFFER_PTS(buffer) = (packet.pts - start).count();
  GST_BUFFER_DTS(buffer) = (packet.dts - start).count();
  if (!packet.keyframe) GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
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
