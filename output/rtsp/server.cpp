#include "output/rtsp/server.hpp"

#include <thread>

#include "core/base/error.hpp"
#include "core/net/endpoint.hpp"
#include "output/rtsp/access_control.hpp"
#include "output/rtsp/client_socket.hpp"
#include "output/rtsp/mounts.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr unsigned max_request_body = 16 << 10;
constexpr unsigned sweep_milliseconds = 500;
constexpr int listen_backlog = 128;

void destroy_source(GSource* source) {
  g_source_destroy(source);
  g_source_unref(source);
}

using Source = Owned<GSource, destroy_source>;

void use_certificate(GstRTSPServer* server, const Certificate& pem) {
  GError* error = nullptr;
  const GlibObject<GTlsCertificate> certificate(
      g_tls_certificate_new_from_pem((pem.chain + '\n' + pem.key).c_str(), -1, &error));
  if (!certificate) {
    throw Error(
        fmt::format("cannot use the certificate in rtsp.tls: {}", gst::take_message(error)));
  }
  const GlibObject<GstRTSPAuth> auth(gst_rtsp_server_get_auth(server));
  gst_rtsp_auth_set_tls_certificate(auth.get(), certificate.get());
}

/// Ends the sessions that have timed out, and closes the connections that never started one.
gboolean sweep(void* data) {
  auto* server = static_cast<GstRTSPServer*>(data);
  const GlibObject<GstRTSPSessionPool> pool(gst_rtsp_server_get_session_pool(server));
  gst_rtsp_session_pool_cleanup(pool.get());
  for (const auto& connection : ClientSocket::all_of(server)) {
    if (connection->exceeds_setup_limits()) connection->hang_up();
  }
  return G_SOURCE_CONTINUE;
}

/// Returns how many connections had not yet ended.
std::size_t hang_up_on_all(GstRTSPServer* server) {
  const auto connections = ClientSocket::all_of(server);
  for (const auto& connection : connections) connection->hang_up();
  return connections.size();
}

void on_client_connected(GstRTSPServer*, GstRTSPClient* client, void*) {
  ClientSocket::attach_to(client);
}

GlibObject<GstRTSPServer> make_server(const RtspServerSettings& settings,
                                      std::shared_ptr<AccessControl> access_control) {
  gst::require({"appsrc", "rtpbin", "rtph264pay", "rtpjpegpay", "udpsink"});
  GlibObject<GstRTSPServer> server(gst_rtsp_server_new());
  gst_rtsp_server_set_address(server.get(), settings.host.c_str());
  gst_rtsp_server_set_service(server.get(), std::to_string(settings.port).c_str());
  gst_rtsp_server_set_backlog(server.get(), listen_backlog);
  gst_rtsp_server_set_content_length_limit(server.get(), max_request_body);
  g_signal_connect(server.get(), "client-connected", G_CALLBACK(on_client_connected), nullptr);

  const auto auth = AccessControl::make_auth(std::move(access_control));
  gst_rtsp_server_set_auth(server.get(), auth.get());
  if (settings.tls) use_certificate(server.get(), *settings.tls);

  // A request waits for its camera's next frame, so clients must not share a thread.
  const GlibObject<GstRTSPThreadPool> threads(gst_rtsp_server_get_thread_pool(server.get()));
  gst_rtsp_thread_pool_set_max_threads(threads.get(), -1);
  const GlibObject<GstRTSPSessionPool> sessions(gst_rtsp_server_get_session_pool(server.get()));
  gst_rtsp_session_pool_set_max_sessions(sessions.get(), settings.max_viewers);
  return server;
}

/// UDP would carry the pictures outside TLS.
GstRTSPLowerTrans transports_for(const RtspServerSettings& settings) {
  if (settings.tls) return GST_RTSP_LOWER_TRANS_TCP;
  return static_cast<GstRTSPLowerTrans>(GST_RTSP_LOWER_TRANS_TCP | GST_RTSP_LOWER_TRANS_UDP);
}

}  // namespace

struct RtspServer::Parts {
  explicit Parts(const RtspServerSettings& given)
      : settings(given),
        access_control(std::make_shared<AccessControl>(given)),
        server(make_server(given, access_control)),
        mounts(server.get(), transports_for(given)) {}

  const RtspServerSettings settings;
  std::shared_ptr<AccessControl> access_control;
  GlibObject<GstRTSPServer> server;
  RtspMounts mounts;
  int port = 0;

  Owned<GMainContext, g_main_context_unref> context{g_main_context_new()};
  Source listener;
  Source sweeper{g_timeout_source_new(sweep_milliseconds)};
  std::jthread thread;
};

RtspServer::RtspServer(const RtspServerSettings& settings)
    : parts_(std::make_unique<Parts>(settings)) {
  GstRTSPServer* server = parts_->server.get();
  GMainContext* context = parts_->context.get();
  GError* error = nullptr;
  parts_->listener.reset(gst_rtsp_server_create_source(server, nullptr, &error));
  if (!parts_->listener) {
    // GLib's message repeats the address before the cause.
    std::string cause = gst::take_message(error);
    if (const auto colon = cause.rfind(": "); colon != std::string::npos) cause.erase(0, colon + 2);
    throw Error(fmt::format("cannot listen for RTSP on {}: {}; change rtsp.listen or --rtsp-listen",
                            endpoint(settings.host, settings.port), cause));
  }
  parts_->port = gst_rtsp_server_get_bound_port(server);
  g_source_attach(parts_->listener.get(), context);
  g_source_set_callback(parts_->sweeper.get(), sweep, server, nullptr);
  g_source_attach(parts_->sweeper.get(), context);

  parts_->thread = std::jthread([context](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [context] { g_main_context_wakeup(context); });
    while (!stop.stop_requested()) g_main_context_iteration(context, TRUE);
  });
}

RtspServer::~RtspServer() {
  parts_->thread = {};
  parts_->listener.reset();
  parts_->access_control->close();
  // The clients' threads belong to GStreamer and cannot be joined, only watched.
  const auto deadline = Clock::now() + 700ms;
  while (hang_up_on_all(parts_->server.get()) > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(5ms);
  }
}

int RtspServer::port() const { return parts_->port; }

std::string RtspServer::url(const std::string& path) const {
  return fmt::format("{}://{}/{}", parts_->settings.tls ? "rtsps" : "rtsp",
                     local_endpoint(parts_->settings.host, port()), path);
}

void RtspServer::set_access(const StreamAccess& access) {
  parts_->access_control->set_access(access, parts_->server.get());
}

void RtspServer::set_certificate(const Certificate& certificate) {
  use_certificate(parts_->server.get(), certificate);
}

RtspMounts& RtspServer::mounts() { return parts_->mounts; }

}  // namespace cutwater::output
