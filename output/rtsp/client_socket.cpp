#include "output/rtsp/client_socket.hpp"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

namespace cutwater::output {
namespace {

constexpr const char* socket_key = "cutwater-connection";
constexpr std::chrono::seconds time_to_start{30};
/// GStreamer limits a request's body, but not its headers.
constexpr std::uint64_t bytes_to_start = 64 << 10;

std::uint64_t bytes_received(GSocket* socket) {
  tcp_info info{};
  socklen_t size = sizeof(info);
  getsockopt(g_socket_get_fd(socket), IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

void end_session(GstRTSPClient* client, GstRTSPSession* session) {
  const GlibObject<GstRTSPSessionPool> pool(gst_rtsp_client_get_session_pool(client));
  gst_rtsp_session_pool_remove(pool.get(), session);
}

/// Ends a session with its connection. Otherwise it would count against the limit for another
/// minute.
void on_new_session(GstRTSPClient* client, GstRTSPSession* session, void*) {
  g_signal_connect_object(client, "closed", G_CALLBACK(end_session), session, GConnectFlags{});
}

}  // namespace

void ClientSocket::attach_to(GstRTSPClient* client) {
  GSocket* socket = gst_rtsp_connection_get_write_socket(gst_rtsp_client_get_connection(client));
  // Else the end of each frame waits for the client to acknowledge the rest.
  g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
  gst::attach(client, socket_key, std::make_shared<ClientSocket>(socket));
  g_signal_connect(client, "new-session", G_CALLBACK(on_new_session), nullptr);
}

std::shared_ptr<ClientSocket> ClientSocket::of(GstRTSPClient* client) {
  return gst::attached<ClientSocket>(client, socket_key);
}

std::vector<std::shared_ptr<ClientSocket>> ClientSocket::all_of(GstRTSPServer* server) {
  std::vector<std::shared_ptr<ClientSocket>> all;
  GList* clients = gst_rtsp_server_client_filter(server, nullptr, nullptr);
  for (const GList* item = clients; item != nullptr; item = item->next) {
    auto* client = static_cast<GstRTSPClient*>(item->data);
    auto connection = of(client);
    if (!connection) continue;
    GList* sessions = gst_rtsp_client_session_filter(client, nullptr, nullptr);
    connection->has_session_ = sessions != nullptr;
    if (sessions != nullptr) connection->last_in_use_ = Clock::now();
    g_list_free_full(sessions, g_object_unref);
    all.push_back(std::move(connection));
  }
  g_list_free_full(clients, g_object_unref);
  return all;
}

ClientSocket::ClientSocket(GSocket* socket) : socket_(G_SOCKET(g_object_ref(socket))) {}

// GStreamer 1.22 keeps a reference to the socket of a TLS connection that has ended.
ClientSocket::~ClientSocket() { g_socket_close(socket_.get(), nullptr); }

void ClientSocket::hang_up() {
  hung_up_ = true;
  shutdown(g_socket_get_fd(socket_.get()), SHUT_RDWR);
}

bool ClientSocket::exceeds_setup_limits() const {
  const bool never_used = last_in_use() == opened_;
  return Clock::now() - last_in_use() > time_to_start ||
         (never_used && bytes_received(socket_.get()) > bytes_to_start);
}

}  // namespace cutwater::output
