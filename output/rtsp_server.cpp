#include "output/rtsp_server.hpp"

#include <thread>

#include "core/endpoint.hpp"
#include "core/error.hpp"
#include "output/rtsp/connection.hpp"
#include "output/rtsp/doorman.hpp"
#include "output/rtsp/mounts.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr unsigned max_request_body = 16 << 10;
constexpr unsigned sweep_seconds = 2;
constexpr int listen_backlog = 128;

void destroy_source(GSource* source) {
  g_source_destroy(source);
  g_source_unref(source);
}

using Source = Owned<GSource, destroy_source>;

void use_certificate(GstRTSPAuth* auth, const RtspServerSettings::Tls& tls) {
  GError* error = nullptr;
  const gst::Object<GTlsCertificate> certificate(
      g_tls_certificate_new_from_files(tls.certificate.c_str(), tls.key.c_str(), &error));
  if (!certificate) {
    throw Error(fmt::format("cannot load the RTSP certificate {} with the key {}: {}",
                            tls.certificate.string(), tls.key.string(), gst::take_message(error)));
  }
  gst_rtsp_auth_set_tls_certificate(auth, certificate.get());
}

/// Calls `visit` for each client, and returns how many there are.
template <class Visit>
int for_each_client(GstRTSPServer* server, const Visit& visit) {
  int count = 0;
  GList* clients = gst_rtsp_server_client_filter(server, nullptr, nullptr);
  for (const GList* item = clients; item != nullptr; item = item->next, ++count) {
    auto* client = static_cast<GstRTSPClient*>(item->data);
    if (const auto connection = RtspConnection::of(client)) visit(client, *connection);
  }
  g_list_free_full(clients, g_object_unref);
  return count;
}

/// Frees the places of viewers who have gone silent, or never asked for anything.
gboolean sweep(void* data) {
  auto* server = static_cast<GstRTSPServer*>(data);
  const gst::Object<GstRTSPSessionPool> pool(gst_rtsp_server_get_session_pool(server));
  gst_rtsp_session_pool_cleanup(pool.get());
  for_each_client(server, [](GstRTSPClient* client, RtspConnection& connection) {
    GList* sessions = gst_rtsp_client_session_filter(client, nullptr, nullptr);
    if (connection.is_loitering(sessions != nullptr)) connection.hang_up();
    g_list_free_full(sessions, g_object_unref);
  });
  return G_SOURCE_CONTINUE;
}

void on_client_connected(GstRTSPServer*, GstRTSPClient* client, void*) {
  RtspConnection::attach_to(client);
}

gst::Object<GstRTSPServer> make_server(const RtspServerSettings& settings,
                                       std::shared_ptr<Doorman> doorman) {
  gst::require({"appsrc", "rtpbin", "rtph264pay", "rtpjpegpay", "udpsink"});
  gst::Object<GstRTSPServer> server(gst_rtsp_server_new());
  gst_rtsp_server_set_address(server.get(), settings.host.c_str());
  gst_rtsp_server_set_service(server.get(), std::to_string(settings.port).c_str());
  gst_rtsp_server_set_backlog(server.get(), listen_backlog);
  gst_rtsp_server_set_content_length_limit(server.get(), max_request_body);
  g_signal_connect(server.get(), "client-connected", G_CALLBACK(on_client_connected), nullptr);

  const auto auth = Doorman::make_auth(std::move(doorman));
  if (settings.tls) use_certificate(auth.get(), *settings.tls);
  gst_rtsp_server_set_auth(server.get(), auth.get());

  // A request waits for its camera's next frame, so clients must not share a thread.
  const gst::Object<GstRTSPThreadPool> threads(gst_rtsp_server_get_thread_pool(server.get()));
  gst_rtsp_thread_pool_set_max_threads(threads.get(), -1);
  const gst::Object<GstRTSPSessionPool> sessions(gst_rtsp_server_get_session_pool(server.get()));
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
        doorman(std::make_shared<Doorman>(given)),
        server(make_server(given, doorman)),
        mounts(server.get(), transports_for(given)) {}

  const RtspServerSettings settings;
  std::shared_ptr<Doorman> doorman;
  gst::Object<GstRTSPServer> server;
  RtspMounts mounts;
  int port = 0;

  Owned<GMainContext, g_main_context_unref> context{g_main_context_new()};
  Source listener;
  Source sweeper{g_timeout_source_new_seconds(sweep_seconds)};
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
  parts_->doorman->close();
  // The clients' threads belong to GStreamer and cannot be joined, only watched.
  const auto deadline = Clock::now() + 700ms;
  const auto hang_up = [](GstRTSPClient*, RtspConnection& connection) { connection.hang_up(); };
  while (for_each_client(parts_->server.get(), hang_up) > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(5ms);
  }
}

int RtspServer::port() const { return parts_->port; }

std::string RtspServer::url(const std::string& path) const {
  return fmt::format("{}://{}/{}", parts_->settings.tls ? "rtsps" : "rtsp",
                     local_endpoint(parts_->settings.host, port()), path);
}

void RtspServer::set_login(const std::optional<RtspServerSettings::Login>& login) {
  parts_->doorman->set_login(login);
}

RtspMounts& RtspServer::mounts() { return parts_->mounts; }

}  // namespace cutwater::output
