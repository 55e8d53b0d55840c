#include "tests/support/camera_feed.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <fmt/core.h>
#include <gst/app/gstappsrc.h>
#include <gst/base/gstbasesink.h>
#include <gst/rtp/gstrtpbuffer.h>

#include "core/base/owned.hpp"
#include "core/base/time.hpp"

namespace cutwater::test {
namespace {

using FeedState = std::shared_ptr<TestCamera::State>;

/// Applies the camera's faults to a payloader's RTP packets. It lives on the payloader's pad.
class FaultInjector {
 public:
  static void attach(GstElement* payloader, FeedState camera) {
    GstPad* pad = gst_element_get_static_pad(payloader, "src");
    gst_pad_add_probe(
        pad, GstPadProbeType(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST),
        [](GstPad*, GstPadProbeInfo* info, gpointer self) {
          return static_cast<FaultInjector*>(self)->pass(info);
        },
        new FaultInjector(std::move(camera)),
        [](gpointer self) { delete static_cast<FaultInjector*>(self); });
    gst_object_unref(pad);
  }

 private:
  explicit FaultInjector(FeedState camera) : camera_(std::move(camera)) {}

  GstPadProbeReturn pass(GstPadProbeInfo* info) {
    const Faults faults = camera_->current().faults;
    if (!faults.frozen_clock && faults.clock_offset == Duration{} && faults.lose_every == 0 &&
        faults.garble_every == 0 && faults.swap_every == 0) {
      return GST_PAD_PROBE_OK;
    }
    if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
      info->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
      return inject(GST_PAD_PROBE_INFO_BUFFER(info), faults) ? GST_PAD_PROBE_OK
                                                             : GST_PAD_PROBE_DROP;
    }
    GstBufferList* list = gst_buffer_list_make_writable(GST_PAD_PROBE_INFO_BUFFER_LIST(info));
    info->data = list;
    for (guint i = 0; i < gst_buffer_list_length(list);) {
      if (!inject(gst_buffer_list_get_writable(list, i), faults)) {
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
  bool inject(GstBuffer* packet, const Faults& faults) {
    GstRTPBuffer rtp = GST_RTP_BUFFER_INIT;
    gst_rtp_buffer_map(packet, GST_MAP_READWRITE, &rtp);
    const auto offset = static_cast<std::int64_t>(to_seconds(faults.clock_offset) * 90'000);
    gst_rtp_buffer_set_timestamp(
        &rtp, faults.frozen_clock ? 0 : gst_rtp_buffer_get_timestamp(&rtp) + offset);
    ++packets_;
    if (faults.garble_every > 0 && packets_ % faults.garble_every == 0) {
      const guint length = gst_rtp_buffer_get_payload_len(&rtp);
      auto* payload = static_cast<guint8*>(gst_rtp_buffer_get_payload(&rtp));
      std::fill(payload + length / 2, payload + length, 0x55);
    }
    gst_rtp_buffer_unmap(&rtp);
    return faults.lose_every == 0 || packets_ % faults.lose_every != 0;
  }

  FeedState camera_;
  long packets_ = 0;
};

void hide_parameter_sets(GstStructure* track) {
  gst_structure_remove_fields(track, "sprop-parameter-sets", "sprop-vps", "sprop-sps", "sprop-pps",
                              nullptr);
}

void describe_as_metadata(GstStructure* track) {
  gst_structure_set(track, "media", G_TYPE_STRING, "application", "payload", G_TYPE_INT, 107,
                    "encoding-name", G_TYPE_STRING, "VND.ONVIF.METADATA", nullptr);
}

/// Changes what the session description says of a payloader's track.
template <void (*edit)(GstStructure*)>
void edit_description(GstElement* payloader) {
  const auto probe = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    caps = gst_caps_copy(caps);
    edit(gst_caps_get_structure(caps, 0));
    info->data = gst_event_new_caps(caps);
    gst_caps_unref(caps);
    gst_event_unref(event);
    return GST_PAD_PROBE_OK;
  };
  const Owned<GstPad, gst_object_unref> pad(gst_element_get_static_pad(payloader, "src"));
  gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, probe, nullptr, nullptr);
}

int video_track(const CameraOptions& options) {
  return (options.metadata_first ? 1 : 0) + (options.audio_first ? 1 : 0);
}

Owned<GstElement, gst_object_unref> payloader_of(GstElement* bin, int track) {
  return Owned<GstElement, gst_object_unref>(
      gst_bin_get_by_name(GST_BIN(bin), fmt::format("pay{}", track).c_str()));
}

Clock::time_point first_due(const CameraOptions& options) {
  const auto now = Clock::now();
  if (!options.phase) return now;
  return now + (options.cycle - (now - *options.phase) % options.cycle) % options.cycle;
}

void play(const std::stop_token& stop, GstAppSrc* source, TestCamera::State& camera) {
  std::shared_ptr<const Clip> clip = camera.current().clip;
  std::size_t index = camera.options.first_frame;
  const Clock::time_point start = first_due(camera.options);
  for (Duration elapsed{}; sleep_until(start + elapsed, stop); elapsed += clip->frame_interval) {
    const auto [wanted, faults] = camera.current();
    if (faults.stalled || (faults.uneven && elapsed / clip->frame_interval % 8 >= 5)) continue;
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
  std::string others;
  for (int track = 0; track < video_track(options); ++track) {
    others += fmt::format("audiotestsrc is-live=true ! mulawenc ! rtppcmupay name=pay{} ", track);
  }
  return fmt::format("( {} appsrc name=clip is-live=true format=time caps={} name=pay{} )", others,
                     video, video_track(options));
}

void feed(GstRTSPMedia* media, std::shared_ptr<TestCamera::State> camera) {
  GstElement* bin = gst_rtsp_media_get_element(media);
  const CameraOptions& options = camera->options;
  const auto payloader = payloader_of(bin, video_track(options));
  FaultInjector::attach(payloader.get(), camera);
  if (!options.parameter_sets_in_sdp) edit_description<hide_parameter_sets>(payloader.get());
  if (options.metadata_first) edit_description<describe_as_metadata>(payloader_of(bin, 0).get());
  if (options.first_timestamp) {
    g_object_set(payloader.get(), "timestamp-offset", *options.first_timestamp, nullptr);
  }
  g_signal_connect(GST_OBJECT_PARENT(bin), "deep-element-added", G_CALLBACK(send_at_once), nullptr);

  const std::shared_ptr<GstAppSrc> source(GST_APP_SRC(gst_bin_get_by_name(GST_BIN(bin), "clip")),
                                          gst_object_unref);
  auto* player =
      new std::jthread([source, camera = std::move(camera)](const std::stop_token& stop) {
        play(stop, source.get(), *camera);
      });
  g_object_set_data_full(G_OBJECT(media), "player", player,
                         [](gpointer thread) { delete static_cast<std::jthread*>(thread); });
  gst_object_unref(bin);
}

}  // namespace cutwater::test
