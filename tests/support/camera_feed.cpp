#include "tests/support/camera_feed.hpp"

#include <thread>
#include <utility>

#include <fmt/core.h>
#include <gst/app/gstappsrc.h>
#include <gst/base/gstbasesink.h>
#include <gst/rtp/gstrtpbuffer.h>

#include "core/sleep.hpp"

namespace cutwater::test {
namespace {

using Camera = std::shared_ptr<TestCamera::State>;

/// Spoils a payloader's RTP packets as the camera's faults say. It lives on the payloader's pad.
class Saboteur {
 public:
  static void attach(GstElement* payloader, Camera camera) {
    GstPad* pad = gst_element_get_static_pad(payloader, "src");
    gst_pad_add_probe(
        pad, GstPadProbeType(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST),
        [](GstPad*, GstPadProbeInfo* info, gpointer self) {
          return static_cast<Saboteur*>(self)->pass(info);
        },
        new Saboteur(std::move(camera)),
        [](gpointer self) { delete static_cast<Saboteur*>(self); });
    gst_object_unref(pad);
  }

 private:
  explicit Saboteur(Camera camera) : camera_(std::move(camera)) {}

  GstPadProbeReturn pass(GstPadProbeInfo* info) {
    const Faults faults = camera_->now().faults;
    if (!faults.frozen_clock && faults.clock_offset == Duration{} && faults.lose_every == 0 &&
        faults.swap_every == 0) {
      return GST_PAD_PROBE_OK;
    }
    if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
      info->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
      return spoil(GST_PAD_PROBE_INFO_BUFFER(info), faults) ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
    }
    GstBufferList* list = gst_buffer_list_make_writable(GST_PAD_PROBE_INFO_BUFFER_LIST(info));
    info->data = list;
    for (guint i = 0; i < gst_buffer_list_length(list);) {
      if (!spoil(gst_buffer_list_get_writable(list, i), faults)) {
        gst_buffer_list_remove(list, i, 1);
        continue;
      }
      if (i > 0 && faults.swap_every > 0 && packets_ % faults.swap_every == 0) {
        gst_buffer_list_insert(list, i - 1, gst_buffer_ref(gst_buffer_list_get(list, i)));
        gst_buffer_list_remove(list, i + 1, 1);
      }
      ++i;
    }
    return gst_buffer_list_length(list) > 0 ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
  }

  /// Returns whether the packet is to be sent.
  bool spoil(GstBuffer* packet, const Faults& faults) {
    GstRTPBuffer rtp = GST_RTP_BUFFER_INIT;
    gst_rtp_buffer_map(packet, GST_MAP_READWRITE, &rtp);
    const auto offset = static_cast<std::int64_t>(to_seconds(faults.clock_offset) * 90'000);
    gst_rtp_buffer_set_timestamp(
        &rtp, faults.frozen_clock ? 0 : gst_rtp_buffer_get_timestamp(&rtp) + offset);
    gst_rtp_buffer_unmap(&rtp);
    ++packets_;
    return faults.lose_every == 0 || packets_ % faults.lose_every != 0;
  }

  Camera camera_;
  long packets_ = 0;
};

void hide_parameter_sets(GstElement* payloader) {
  GstPad* pad = gst_element_get_static_pad(payloader, "src");
  const auto strip = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    caps = gst_caps_copy(caps);
    gst_structure_remove_fields(gst_caps_get_structure(caps, 0), "sprop-parameter-sets",
                                "sprop-vps", "sprop-sps", "sprop-pps", nullptr);
    info->data = gst_event_new_caps(caps);
    gst_caps_unref(caps);
    gst_event_unref(event);
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, strip, nullptr, nullptr);
  gst_object_unref(pad);
}

Clock::time_point first_due(const CameraOptions& options) {
  const auto now = Clock::now();
  if (!options.phase) return now;
  return now + (options.cycle - (now - *options.phase) % options.cycle) % options.cycle;
}

void play(const std::stop_token& stop, GstAppSrc* source, TestCamera::State& camera) {
  std::shared_ptr<const Clip> clip = camera.now().clip;
  std::size_t index = camera.options.first_frame;
  const Clock::time_point start = first_due(camera.options);
  for (Duration elapsed{}; sleep_until(start + elapsed, stop); elapsed += clip->frame_interval) {
    const auto [wanted, faults] = camera.now();
    if (faults.stalled) continue;
    if (wanted != clip && wanted->codec == clip->codec) {
      clip = wanted;
      index = 0;
    }
    const Clip::Packet& packet = clip->packets[index];
    // A B-frame is shown before its turn in the clip; the lead keeps its time above zero.
    const Duration lead = 4 * clip->frame_interval;
    const Duration shown = elapsed + lead + packet.shown_at - clip->frame_interval * long(index);
    GstBuffer* buffer = gst_buffer_new_memdup(packet.bytes.data(), packet.bytes.size());
    GST_BUFFER_PTS(buffer) = shown.count();
    if (camera.options.on_send) camera.options.on_send(index);
    if (gst_app_src_push_buffer(source, buffer) == GST_FLOW_OK) ++camera.frames_sent;
    index = (index + 1) % clip->packets.size();
  }
}

/// Frames go out when `play` hands them over, not by the pipeline's clock.
void send_at_once(GstBin*, GstBin*, GstElement* element, gpointer) {
  if (GST_IS_BASE_SINK(element)) g_object_set(element, "sync", FALSE, nullptr);
}

}  // namespace

std::string feed_description(const Clip& clip, const CameraOptions& options) {
  const char* annex_b = "stream-format=byte-stream,alignment=au";
  const std::string video = clip.codec == Codec::mjpeg
                                ? fmt::format("image/jpeg,width={},height={} ! rtpjpegpay",
                                              clip.size.width, clip.size.height)
                                : fmt::format("video/x-h{0},{1} ! rtph{0}pay pt=96",
                                              clip.codec == Codec::h264 ? 264 : 265, annex_b);
  const char* audio = "audiotestsrc is-live=true ! mulawenc ! rtppcmupay name=pay0";
  return fmt::format("( {} appsrc name=clip is-live=true format=time caps={} name=pay{} )",
                     options.audio_first ? audio : "", video, options.audio_first ? 1 : 0);
}

void feed(GstRTSPMedia* media, std::shared_ptr<TestCamera::State> camera) {
  GstElement* bin = gst_rtsp_media_get_element(media);
  GstElement* payloader =
      gst_bin_get_by_name(GST_BIN(bin), camera->options.audio_first ? "pay1" : "pay0");
  Saboteur::attach(payloader, camera);
  if (!camera->options.parameter_sets_in_sdp) hide_parameter_sets(payloader);
  g_signal_connect(GST_OBJECT_PARENT(bin), "deep-element-added", G_CALLBACK(send_at_once), nullptr);

  const std::shared_ptr<GstAppSrc> source(GST_APP_SRC(gst_bin_get_by_name(GST_BIN(bin), "clip")),
                                          gst_object_unref);
  auto* player =
      new std::jthread([source, camera = std::move(camera)](const std::stop_token& stop) {
        play(stop, source.get(), *camera);
      });
  g_object_set_data_full(G_OBJECT(media), "player", player,
                         [](gpointer thread) { delete static_cast<std::jthread*>(thread); });
  gst_object_unref(payloader);
  gst_object_unref(bin);
}

}  // namespace cutwater::test
