#include <algorithm>
#include <mutex>
#include <vector>

#include <gst/base/gstbasesink.h>

#include "media/gstreamer/app_source.hpp"
#include "output/fanout/sink.hpp"
#include "output/rtsp/client_socket.hpp"
#include "output/rtsp/mounts.hpp"
#include "output/rtsp/rtsp.hpp"

namespace cutwater::output {
namespace {

constexpr const char* viewers_key = "cutwater-viewers";
constexpr const char* viewer_key = "cutwater-viewer";
/// A second at 30 fps.
constexpr unsigned viewer_backlog = 30;

/// Belongs to the viewer's GstRTSPMedia.
struct Viewer {
  gst::AppSource source;
  std::weak_ptr<ClientSocket> connection;

  void disconnect() {
    // Only an error ends the wait for a first frame. At any later time it would race with the
    // teardown, which gst-rtsp-server then does twice.
    if (!source.started()) source.fail();
    if (const auto open = connection.lock()) open->hang_up();
  }
};

/// The viewers of one path. Any thread may call it.
class ViewerList {
 public:
  void add(const std::shared_ptr<Viewer>& viewer) {
    const std::lock_guard lock(mutex_);
    if (closed_) viewer->disconnect();
    std::erase_if(viewers_, [](const auto& known) { return known.expired(); });
    viewers_.push_back(viewer);
  }

  std::vector<std::shared_ptr<Viewer>> viewers() const {
    std::vector<std::shared_ptr<Viewer>> present;
    const std::lock_guard lock(mutex_);
    for (const auto& known : viewers_) {
      if (auto viewer = known.lock()) present.push_back(std::move(viewer));
    }
    return present;
  }

  int size() const {
    const std::lock_guard lock(mutex_);
    return static_cast<int>(
        std::ranges::count_if(viewers_, [](const auto& known) { return !known.expired(); }));
  }

  void disconnect() {
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    for (const auto& viewer : viewers()) viewer->disconnect();
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<Viewer>> viewers_;
  bool closed_ = false;
};

/// A sink holds each packet until its timestamp, plus a processing deadline of 20 ms. Ours are due
/// as they come, and the server turns `sync` on again at every PLAY, so their time is moved back.
void send_without_waiting(GstBin*, GstBin*, GstElement* element, void*) {
  constexpr std::chrono::hours far_back{24 * 365};
  if (GST_IS_BASE_SINK(element)) {
    gst_base_sink_set_ts_offset(GST_BASE_SINK(element), -Duration(far_back).count());
  }
}

void on_unprepared(GstRTSPMedia* media, void*) {
  g_object_set_data(G_OBJECT(media), viewer_key, nullptr);
}

void on_new_viewer(GstRTSPMediaFactory* factory, GstRTSPMedia* media, void*) {
  const gst::Object<GstElement> bin(gst_rtsp_media_get_element(media));
  const gst::Object<GstObject> pipeline(gst_element_get_parent(bin.get()));
  g_signal_connect(pipeline.get(), "deep-element-added", G_CALLBACK(send_without_waiting), nullptr);

  const auto viewer = std::make_shared<Viewer>(Viewer{
      {bin.get(), viewer_backlog}, ClientSocket::of(gst_rtsp_context_get_current()->client)});
  gst::attach(media, viewer_key, viewer);
  g_signal_connect(media, "unprepared", G_CALLBACK(on_unprepared), nullptr);
  gst::attached<ViewerList>(factory, viewers_key)->add(viewer);
}

class RtspSink final : public Sink {
 public:
  RtspSink(const Rtsp& settings, const SinkContext& context)
      : Sink(context.reporter),
        path_(settings.path),
        url_(context.rtsp_server->url(path_)),
        mounts_(context.rtsp_server->mounts()) {
    const CodecId codec = context.output.encoding.codec;
    gst::Object<GstRTSPMediaFactory> factory(gst_rtsp_media_factory_new());
    gst_rtsp_media_factory_set_launch(factory.get(),
                                      codec == CodecId::h264
                                          ? "( appsrc name=source ! rtph264pay name=pay0 pt=96 )"
                                          : "( appsrc name=source ! rtpjpegpay name=pay0 )");
    gst::attach(factory.get(), viewers_key, viewer_list_);
    g_signal_connect(factory.get(), "media-configure", G_CALLBACK(on_new_viewer), nullptr);
    mounts_.add(path_, std::move(factory));
  }

  ~RtspSink() override {
    mounts_.remove(path_);
    viewer_list_->disconnect();
  }

  bool wants_frames() const override { return viewer_list_->size() > 0; }
  bool shows_no_signal() const override { return true; }
  void describe(OutputStatus& status) const override {
    status.url = url_;
    status.viewers = viewer_list_->size();
  }

  bool needs_keyframe() const override {
    return std::ranges::any_of(viewer_list_->viewers(),
                               [](const auto& viewer) { return viewer->source.needs_keyframe(); });
  }

  void deliver(const Packet& packet) override {
    bool sent = false;
    bool dropped = false;
    for (const auto& viewer : viewer_list_->viewers()) {
      const auto outcome = viewer->source.push(packet);
      sent |= outcome == gst::AppSource::Outcome::sent;
      dropped |= outcome == gst::AppSource::Outcome::dropped;
    }
    if (sent) reporter().sent(packet);
    if (dropped) reporter().dropped();
  }

 private:
  const std::string path_;
  const std::string url_;
  RtspMounts& mounts_;
  const std::shared_ptr<ViewerList> viewer_list_ = std::make_shared<ViewerList>();
};

}  // namespace

std::unique_ptr<Sink> Rtsp::open(const SinkContext& context) const {
  return std::make_unique<RtspSink>(*this, context);
}

}  // namespace cutwater::output
