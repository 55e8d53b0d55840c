#include "output/rtsp/connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace cutwater::output {
namespace {

constexpr const char* key = "cutwater-connection";
constexpr std::chrono::seconds time_to_start{30};

void end_session(GstRTSPClient* client, GstRTSPSession* session) {
  const gst::Object<GstRTSPSessionPool> pool(gst_rtsp_client_get_session_pool(client));
  gst_rtsp_session_pool_remove(pool.get(), session);
}

/// Left alone, the session of a viewer who has gone would hold its place for another minute.
void on_new_session(GstRTSPClient* client, GstRTSPSession* session, void*) {
  g_signal_connect_object(client, "closed", G_CALLBACK(end_session), session, GConnectFlags{});
}

}  // namespace

void RtspConnection::attach_to(GstRTSPClient* client) {
  GSocket* socket = gst_rtsp_connection_get_write_socket(gst_rtsp_client_get_connection(client));
  // Else the end of each frame waits for the client to acknowledge the rest.
  g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
  gst::attach(client, key, std::make_shared<RtspConnection>(socket));
  g_signal_connect(client, "new-session", G_CALLBACK(on_new_session), nullptr);
}

std::shared_ptr<RtspConnection> RtspConnection::of(GstRTSPClient* client) {
  return gst::attached<RtspConnection>(client, key);
}

RtspConnection::RtspConnection(GSocket* socket) : socket_(G_SOCKET(g_object_ref(socket))) {}

// GStreamer 1.22 keeps a reference to the socket of a TLS connection that has ended.
RtspConnection::~RtspConnection() { g_socket_close(socket_.get(), nullptr); }

void RtspConnection::hang_up() { shutdown(g_socket_get_fd(socket_.get()), SHUT_RDWR); }

bool RtspConnection::is_loitering(bool has_session) {
  const auto now = Clock::now();
  if (has_session) last_in_use_ = now;
  return now - last_in_use_.load() > time_to_start;
}

}  // namespace cutwater::output
