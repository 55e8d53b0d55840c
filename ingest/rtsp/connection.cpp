#include "ingest/live/connection.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

#include <fmt/core.h>
#include <gst/app/gstappsink.h>
#include <gst/rtp/gstrtpbuffer.h>
#include <gst/rtsp/rtsp.h>

#include "core/base/owned.hpp"
#include "ingest/rtsp/errors.hpp"
#include "ingest/rtsp/jitter_bypass.hpp"
#include "ingest/rtsp/rtp_frames.hpp"

namespace cutwater::ingest {
namespace {

/// How long a gap in UDP packets may wait to be filled. Packets that are in order do not wait.
constexpr guint reorder_milliseconds = 100;

struct RtpPayload {
  const char* encoding;
  CodecId codec;
  const char* depayloader;
  const char* caps;
};

constexpr std::array payloads{
    RtpPayload{"H264", CodecId::h264, "rtph264depay",
               "video/x-h264,stream-format=byte-stream,alignment=au"},
    RtpPayload{"H265", CodecId::hevc, "rtph265depay",
               "video/x-h265,stream-format=byte-stream,alignment=au"},
    RtpPayload{"JPEG", CodecId::mjpeg, "rtpjpegdepay", "image/jpeg"},
};

const RtpPayload* payload_of(const GstCaps* track) {
  const char* encoding =
      gst_structure_get_string(gst_caps_get_structure(track, 0), "encoding-name");
  const auto* found = std::ranges::find_if(payloads, [&](const RtpPayload& payload) {
    return g_strcmp0(encoding, payload.encoding) == 0;
  });
  return found == payloads.end() ? nullptr : found;
}

GstElement* make_element(const char* name) {
  GstElement* element = gst_element_factory_make(name, nullptr);
  if (!element) {
    throw Error(fmt::format("GStreamer has no {}; install its base and good plugins", name));
  }
  return element;
}

/// rtspsrc, a depayloader and an appsink. Its `on_` functions run on GStreamer's threads.
class RtspConnection final : public Connection {
 public:
  RtspConnection(const SourceSettings& settings, std::shared_ptr<PacketQueue> queue)
      : address_(settings.address), queue_(std::move(queue)) {
    GstElement* source = add("rtspsrc");
    configure(source, settings);
    connect<&RtspConnection::on_request>(source, "before-send");
    connect<&RtspConnection::on_certificate>(source, "accept-certificate");
    connect<&RtspConnection::on_track>(source, "select-stream");
    connect<&RtspConnection::on_pad>(source, "pad-added");

    const Owned<GstBus, g_object_unref> bus(gst_element_get_bus(pipeline_.get()));
    const auto handler = [](GstBus*, GstMessage* message, gpointer self) {
      static_cast<RtspConnection*>(self)->on_message(message);
      gst_message_unref(message);
      return GST_BUS_DROP;
    };
    gst_bus_set_sync_handler(bus.get(), handler, this, nullptr);
    sink_ = start_sink();
    if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
      fail("GStreamer cannot start its RTSP client");
    }
  }

  ~RtspConnection() override {
    g_cancellable_cancel(cancel_.get());
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
    gst_element_set_state(sink_, GST_STATE_NULL);
  }

 private:
  /// Calls a member function for a signal, with the signal's own arguments.
  template <auto member>
  void connect(GstElement* element, const char* signal) {
    const auto handler = []<class Result, class... Args>(Result (RtspConnection::*)(Args...)) {
      return +[](GstElement*, Args... args, RtspConnection* self) {
        return (self->*member)(args...);
      };
    }(member);
    g_signal_connect(element, signal, G_CALLBACK(handler), this);
  }

  GstElement* add(const char* name) {
    GstElement* element = make_element(name);
    gst_bin_add(GST_BIN(pipeline_.get()), element);
    return element;
  }

  void configure(GstElement* source, const SourceSettings& settings) {
    if (!gst_uri_handler_set_uri(GST_URI_HANDLER(source), address_.location.c_str(), nullptr)) {
      throw Error("not a valid RTSP URL");
    }
    const bool udp = settings.transport == Transport::udp && address_.location.starts_with("rtsp:");
    // The queue notices silence and the supervisor reconnects, so rtspsrc does neither.
    g_object_set(source, "protocols", udp ? GST_RTSP_LOWER_TRANS_UDP : GST_RTSP_LOWER_TRANS_TCP,
                 "latency", udp ? reorder_milliseconds : 0, "timeout", guint64{0}, "udp-reconnect",
                 FALSE, "do-retransmission", FALSE, "user-agent", "cutwater", nullptr);
    if (!udp) bypass_jitter_buffer(source);
    if (!address_.user.empty()) {
      g_object_set(source, "user-id", address_.user.c_str(), "user-pw", address_.password.c_str(),
                   nullptr);
    }
    if (!settings.ca_file.empty()) {
      const Owned<GTlsDatabase, g_object_unref> trusted(
          g_tls_file_database_new(settings.ca_file.c_str(), nullptr));
      if (!trusted) throw Error("cannot load ca_file; it must be PEM, and needs glib-networking");
      g_object_set(source, "tls-database", trusted.get(), nullptr);
    }
  }

  void fail(const std::string& message) { queue_->close(std::make_exception_ptr(Error(message))); }

  gboolean on_request(GstRTSPMessage* request) {
    const GstRTSPMethod method = request->type_data.request.method;
    // Each of these follows an answer.
    if (method & (GST_RTSP_DESCRIBE | GST_RTSP_SETUP | GST_RTSP_PLAY))
      queue_->note_life(Clock::now());
    denied_ = denied_ || repeats_a_refused_login(*request);
    if (denied_) {
      queue_->close(std::make_exception_ptr(AccessDenied(address_)));
      return FALSE;
    }
    // rtspsrc would pause before it hangs up, and wait for a camera that may be dead.
    return method != GST_RTSP_PAUSE;
  }

  /// rtspsrc would send a wrong password eight times in a row, which is enough to lock an account.
  /// A request may come twice: the camera first has to say how to log in.
  bool repeats_a_refused_login(const GstRTSPMessage& message) {
    const auto& request = message.type_data.request;
    constexpr int opening = GST_RTSP_OPTIONS | GST_RTSP_DESCRIBE | GST_RTSP_SETUP | GST_RTSP_PLAY;
    if (address_.user.empty() || !(request.method & opening)) return false;
    return ++requests_[{request.method, request.uri}] > 2;
  }

  gboolean on_certificate(GTlsConnection*, GTlsCertificate*, GTlsCertificateFlags faults) {
    fail(explain_certificate(faults));
    return FALSE;
  }

  gboolean on_track(guint, GstCaps* track) {
    offered_tracks_ = true;
    if (payload_) return FALSE;
    payload_ = payload_of(track);
    return payload_ != nullptr;
  }

  void on_pad(GstPad* pad) {
    try {
      if (frames_) throw Error("the camera restarted its stream");
      frames_.emplace(payload_->codec);
      GstElement* depayloader = add(payload_->depayloader);
      gst_util_set_object_arg(G_OBJECT(sink_), "caps", payload_->caps);
      const Owned<GstPad, g_object_unref> input(gst_element_get_static_pad(depayloader, "sink"));
      const auto probe = [](GstPad*, GstPadProbeInfo* info, gpointer self) {
        static_cast<RtspConnection*>(self)->on_rtp_packet(info);
        return GST_PAD_PROBE_OK;
      };
      gst_pad_add_probe(input.get(), GST_PAD_PROBE_TYPE_BUFFER, probe, this, nullptr);
      if (!gst_element_link(depayloader, sink_) ||
          !gst_element_sync_state_with_parent(depayloader) ||
          gst_pad_link(pad, input.get()) != GST_PAD_LINK_OK) {
        throw Error(fmt::format("GStreamer cannot unpack the camera's {}", payload_->encoding));
      }
    } catch (const std::exception&) {
      queue_->close(std::current_exception());
    }
  }

  /// The sink plays from before the pipeline starts until after it has stopped. Were it paused with
  /// the rest, it would hold a frame, and with it a lock that rtspsrc needs in order to stop.
  GstElement* start_sink() {
    GstElement* sink = add("appsink");
    g_object_set(sink, "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE, nullptr);
    gst_base_sink_set_drop_out_of_segment(GST_BASE_SINK(sink), FALSE);
    GstAppSinkCallbacks callbacks{.new_sample = [](GstAppSink* from, gpointer self) {
      const Owned<GstSample, gst_sample_unref> sample(gst_app_sink_pull_sample(from));
      if (sample) static_cast<RtspConnection*>(self)->on_unit(gst_sample_get_buffer(sample.get()));
      return GST_FLOW_OK;
    }};
    gst_app_sink_set_callbacks(GST_APP_SINK(sink), &callbacks, this, nullptr);
    gst_element_set_locked_state(sink, TRUE);
    gst_element_set_state(sink, GST_STATE_PLAYING);
    return sink;
  }

  /// The depayloader passes a buffer's time on to the frame, so the RTP timestamp travels there.
  void on_rtp_packet(GstPadProbeInfo* info) {
    GstBuffer* packet = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
    info->data = packet;
    GstRTPBuffer rtp = GST_RTP_BUFFER_INIT;
    if (!gst_rtp_buffer_map(packet, GST_MAP_READ, &rtp)) return;
    frames_->on_sequence_number(gst_rtp_buffer_get_seq(&rtp));
    GST_BUFFER_PTS(packet) = gst_rtp_buffer_get_timestamp(&rtp);
    gst_rtp_buffer_unmap(&rtp);
  }

  void on_unit(GstBuffer* unit) {
    GstMapInfo bytes;
    if (!gst_buffer_map(unit, &bytes, GST_MAP_READ)) return;
    try {
      auto packet = frames_->assemble({bytes.data, bytes.size}, GST_BUFFER_PTS(unit));
      if (packet) queue_->push(std::move(*packet));
    } catch (const std::exception&) {
      queue_->close(std::current_exception());
    }
    gst_buffer_unmap(unit, &bytes);
  }

  void on_message(GstMessage* message) {
    if (message->type == GST_MESSAGE_EOS) fail("the camera closed the connection");
    if (message->type != GST_MESSAGE_ERROR) return;
    if (offered_tracks_ && !payload_) fail("the camera offers no H.264, H.265 or MJPEG video");
    std::call_once(explained_,
                   [&] { queue_->close(explain_rtsp_error(message, address_, cancel_.get())); });
  }

  const Address address_;
  const std::shared_ptr<PacketQueue> queue_;
  const Owned<GCancellable, g_object_unref> cancel_{g_cancellable_new()};
  std::once_flag explained_;
  GstElement* sink_ = nullptr;  ///< Owned by the pipeline.
  // Set in the order of a session's steps, each before the thread that uses it has started.
  std::map<std::pair<GstRTSPMethod, std::string>, int> requests_;
  bool denied_ = false;
  bool offered_tracks_ = false;
  const RtpPayload* payload_ = nullptr;
  std::optional<RtpFrames> frames_;
  const Owned<GstElement, g_object_unref> pipeline_{
      GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))};
};

}  // namespace

std::unique_ptr<Connection> connect_rtsp(const SourceSettings& settings,
                                         const std::shared_ptr<PacketQueue>& queue) {
  gst_init(nullptr, nullptr);
  return std::make_unique<RtspConnection>(settings, queue);
}

}  // namespace cutwater::ingest
