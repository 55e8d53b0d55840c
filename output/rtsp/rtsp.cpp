#include "output/rtsp/rtsp.hpp"

#include <algorithm>
#include <atomic>

#include <gst/base/gstbasesink.h>

#include "output/fanout/codec_adapter.hpp"
#include "output/fanout/sink.hpp"
#include "output/rtsp/mounts.hpp"
#include "output/rtsp/viewer.hpp"

namespace cutwater::output {
namespace {

constexpr const char* viewers_key = "cutwater-viewers";
constexpr const char* viewer_key = "cutwater-viewer";
constexpr const char* tracks_key = "cutwater-tracks";

/// A sink holds each packet until its timestamp, plus a processing deadline of 20 ms. Ours are due
/// as they come, and the server turns `sync` on again at every PLAY, so their time is moved back.
void send_without_waiting(GstBin*, GstBin*, GstElement* element, void*) {
  constexpr std::chrono::hours far_back{24 * 365};
  if (GST_IS_BASE_SINK(element)) {
    gst_base_sink_set_ts_offset(GST_BASE_SINK(element), -Duration(far_back).count());
  }
}

/// Clients put the sound in step with the picture by RTCP's sender reports. By default the first
/// comes after seconds, and later still if the bitrate is low.
void report_often(GstBin*, GstBin*, GstElement* element, void*) {
  constexpr Duration interval = std::chrono::milliseconds(500);
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "rtcp-min-interval") != nullptr) {
    g_object_set(element, "rtcp-min-interval", static_cast<guint64>(interval.count()), "bandwidth",
                 1e6, nullptr);
  }
}

/// Runs on the client's own thread, which may wait.
GstElement* make_pipeline(GstRTSPMediaFactory* factory, const GstRTSPUrl*) {
  const auto tracks = gst::attached<ViewerList>(factory, viewers_key)->await_tracks();
  if (!tracks) return nullptr;
  GstElement* bin = gst_parse_launch_full(tracks->pipeline().c_str(), nullptr,
                                          GST_PARSE_FLAG_PLACE_IN_BIN, nullptr);
  if (bin != nullptr) gst::attach(bin, tracks_key, std::make_shared<Tracks>(*tracks));
  return bin;
}

GType factory_type() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_RTSP_MEDIA_FACTORY, "CutwaterMediaFactory", sizeof(GstRTSPMediaFactoryClass),
      [](void* functions, void*) {
        static_cast<GstRTSPMediaFactoryClass*>(functions)->create_element = make_pipeline;
      },
      sizeof(GstRTSPMediaFactory), nullptr, GTypeFlags{});
  return type;
}

void on_unprepared(GstRTSPMedia* media, void*) {
  g_object_set_data(G_OBJECT(media), viewer_key, nullptr);
}

void on_new_viewer(GstRTSPMediaFactory* factory, GstRTSPMedia* media, void*) {
  const GlibObject<GstElement> bin(gst_rtsp_media_get_element(media));
  const GlibObject<GstObject> pipeline(gst_element_get_parent(bin.get()));
  g_signal_connect(pipeline.get(), "deep-element-added", G_CALLBACK(send_without_waiting), nullptr);

  const auto tracks = gst::attached<Tracks>(bin.get(), tracks_key);
  if (tracks->audio)
    g_signal_connect(pipeline.get(), "deep-element-added", G_CALLBACK(report_often), nullptr);

  const auto viewer = std::make_shared<Viewer>(
      bin.get(), *tracks, ClientSocket::of(gst_rtsp_context_get_current()->client));
  gst::attach(media, viewer_key, viewer);
  g_signal_connect(media, "unprepared", G_CALLBACK(on_unprepared), nullptr);
  gst::attached<ViewerList>(factory, viewers_key)->add(viewer);
}

std::optional<Tracks> fixed_tracks(const OutputSettings& output) {
  if (output.audio || output.encoding.source) return std::nullopt;
  return Tracks{output.encoding.codec};
}

/// Serves a path for as long as it lives.
class RtspSink final : public Sink {
 public:
  RtspSink(const Rtsp& settings, const SinkContext& context)
      : Sink(context),
        path_(settings.path),
        url_(context.rtsp_server->url(path_)),
        mounts_(context.rtsp_server->mounts()),
        viewers_(std::make_shared<ViewerList>(fixed_tracks(context.output))) {
    GlibObject<GstRTSPMediaFactory> factory(
        GST_RTSP_MEDIA_FACTORY(g_object_new(factory_type(), nullptr)));
    gst::attach(factory.get(), viewers_key, viewers_);
    g_signal_connect(factory.get(), "media-configure", G_CALLBACK(on_new_viewer), nullptr);
    mounts_.add(path_, std::move(factory));
  }

  ~RtspSink() override {
    mounts_.remove(path_);
    viewers_->close();
  }

  bool wants_frames() const override { return viewers_->size() > 0 || viewers_->has_waiters(); }
  bool shows_no_signal() const override { return true; }

  void describe(OutputStatus& status) const override {
    status.url = url_;
    status.viewers = viewers_->size();
  }

  bool needs_keyframe() const override {
    return std::ranges::any_of(viewers_->viewers(), &Viewer::needs_keyframe);
  }

  void on_stages_changed() override { stages_changed_at_ = Clock::now(); }

  void catch_up(std::span<const Packet> since_keyframe) override {
    const auto viewers = viewers_->viewers();
    if (std::ranges::all_of(viewers, &Viewer::has_started)) return;
    // The output's own adapter has seen these already, and may be converting the sound.
    CodecAdapter adapter(rtp());
    std::vector<Packet> adapted;
    attempt([&] {
      for (const Packet& packet : since_keyframe) {
        if (const auto wanted = select(packet))
          std::ranges::move(adapter.adapt(*wanted), std::back_inserter(adapted));
      }
    });
    for (const auto& viewer : viewers) {
      if (!viewer->has_started()) viewer->catch_up(adapted);
    }
  }

 private:
  static CodecSupport rtp() {
    return {"RTSP",
            {CodecId::h264, CodecId::hevc, CodecId::mjpeg, CodecId::alaw, CodecId::mulaw,
             CodecId::opus}};
  }

  template <class Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      failing_ = true;
      reporter().failed(error);
    }
  }

  void deliver(const Packet& packet) override {
    attempt([&] {
      for (const Packet& adapted : adapter_.adapt(packet)) send(adapted);
      if (packet.track == Track::video && std::exchange(failing_, false)) reporter().recovered();
    });
  }

  void send(const Packet& packet) {
    if (viewers_->has_waiters()) announce_tracks(packet);
    bool sent = false;
    bool dropped = false;
    for (const auto& viewer : viewers_->viewers()) {
      // A reload that adds a redaction may also let in viewers who must not see older pictures.
      if (!viewer->has_started() && packet.arrived < stages_changed_at_.load()) continue;
      const auto outcome = viewer->push(packet);
      sent |= outcome == Viewer::Outcome::sent;
      dropped |= outcome == Viewer::Outcome::dropped;
    }
    if (sent) reporter().sent(packet);
    if (dropped) reporter().dropped();
  }

  /// Sound is announced only on seeing a packet of it, since the viewer cannot start while a
  /// track is empty. If the camera sends none, silence soon takes its place.
  void announce_tracks(const Packet& packet) {
    if (packet.track == Track::video) {
      video_codec_ = packet.format->codec;
      if (!packet.audio_format) viewers_->announce({*video_codec_});
    } else if (video_codec_) {
      viewers_->announce({*video_codec_, packet.format});
    }
  }

  const std::string path_;
  const std::string url_;
  RtspMounts& mounts_;
  const std::shared_ptr<ViewerList> viewers_;
  CodecAdapter adapter_{rtp()};
  std::optional<CodecId> video_codec_;
  std::atomic<Clock::time_point> stages_changed_at_{Clock::time_point::min()};
  bool failing_ = false;
};

}  // namespace

Rtsp Rtsp::read(OutputEntry& entry) {
  entry.read_encoding({"path"});
  entry.encoding.rtp_jpeg = entry.encoding.codec == CodecId::mjpeg;
  return {entry.read_served_path()};
}

Claim Rtsp::claim(const OutputEntry&) const {
  return {"the RTSP path /" + path, "give it another path"};
}

std::unique_ptr<Sink> Rtsp::open(const SinkContext& context) const {
  return std::make_unique<RtspSink>(*this, context);
}

}  // namespace cutwater::output
