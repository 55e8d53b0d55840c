#include "ingest/rtsp/sockets.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "core/base/file.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t largest_read = 64 << 10;
/// Room for a large keyframe that arrives at once.
constexpr int udp_buffer_size = 4 << 20;

/// Receives the error of a GIO call.
class GioError {
 public:
  GioError() = default;
  GioError(const GioError&) = delete;
  GioError& operator=(const GioError&) = delete;
  ~GioError() { g_clear_error(&error_); }

  GError** out() { return &error_; }
  bool is(GIOErrorEnum code) const { return g_error_matches(error_, G_IO_ERROR, code); }
  std::string message() const { return error_ ? error_->message : "unknown error"; }

  [[noreturn]] void raise() const {
    if (is(G_IO_ERROR_CONNECTION_CLOSED) || is(G_IO_ERROR_NOT_CONNECTED)) throw ConnectionClosed();
    throw Error(message());
  }

 private:
  GError* error_ = nullptr;
};

const char* describe(GTlsCertificateFlags faults) {
  if (faults & G_TLS_CERTIFICATE_UNKNOWN_CA) {
    return "is not signed by a trusted authority; set ca_file";
  }
  if (faults & G_TLS_CERTIFICATE_BAD_IDENTITY) return "is for another host name";
  if (faults & (G_TLS_CERTIFICATE_EXPIRED | G_TLS_CERTIFICATE_NOT_ACTIVATED)) {
    return "has expired, or is not valid yet";
  }
  return "is not valid";
}

/// Takes over `address`.
GlibObject<GInetAddress> host_of(GSocketAddress* address) {
  const GlibObject<GSocketAddress> owner(address);
  if (!address) throw ConnectionClosed();
  return GlibObject<GInetAddress>(
      g_object_ref(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address))));
}

GlibObject<GSocketAddress> at_port(GInetAddress* host, int port) {
  return GlibObject<GSocketAddress>(g_inet_socket_address_new(host, port));
}

/// Null if the port is taken.
GlibObject<GSocket> bind_udp(GInetAddress* host, int port) {
  GioError error;
  GlibObject<GSocket> socket(g_socket_new(g_inet_address_get_family(host), G_SOCKET_TYPE_DATAGRAM,
                                          G_SOCKET_PROTOCOL_UDP, error.out()));
  if (!socket) error.raise();
  g_socket_set_blocking(socket.get(), FALSE);
  const bool shared = g_inet_address_get_is_multicast(host);
  if (!g_socket_bind(socket.get(), at_port(host, port).get(), shared, nullptr)) return nullptr;
  return socket;
}

void enlarge_buffer(GSocket* socket) {
  // Only a privileged process may go beyond net.core.rmem_max.
  if (!g_socket_set_option(socket, SOL_SOCKET, SO_RCVBUFFORCE, udp_buffer_size, nullptr)) {
    g_socket_set_option(socket, SOL_SOCKET, SO_RCVBUF, udp_buffer_size, nullptr);
  }
}

void send_datagram(GSocket* from, GSocketAddress* to, std::string_view bytes) {
  g_socket_send_to(from, to, bytes.data(), bytes.size(), nullptr, nullptr);
}

}  // namespace

CameraSocket::CameraSocket(const Url& url, const std::filesystem::path& ca_file,
                           const std::stop_token& stop)
    : on_stop_(stop, [this] { g_cancellable_cancel(cancel_.get()); }), buffer_(largest_read) {
  // GLib ends the process if it cannot make this descriptor, so one is tried first.
  if (Descriptor(eventfd(0, EFD_CLOEXEC)).get() < 0) throw_errno("connect");
  cancel_descriptor_ = g_cancellable_get_fd(cancel_.get());
  const bool tls = url.scheme == "rtsps";
  const GlibObject<GSocketConnectable> server(
      g_network_address_new(url.host.c_str(), url.port.value_or(tls ? 322 : 554)));
  const GlibObject<GSocketClient> client(g_socket_client_new());
  g_socket_client_set_enable_proxy(client.get(), FALSE);
  GioError error;
  tcp_.reset(g_socket_client_connect(client.get(), server.get(), cancel_.get(), error.out()));
  if (!tcp_) error.raise();
  g_socket_set_option(socket(), IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
  if (tls) start_tls(server.get(), ca_file);
}

CameraSocket::~CameraSocket() {
  // Without this, closing TLS could wait for a camera that is dead.
  g_socket_shutdown(socket(), TRUE, TRUE, nullptr);
  g_cancellable_release_fd(cancel_.get());
}

void CameraSocket::start_tls(GSocketConnectable* server, const std::filesystem::path& ca_file) {
  GioError error;
  tls_.reset(g_tls_client_connection_new(G_IO_STREAM(tcp_.get()), server, error.out()));
  if (!tls_) throw Error(fmt::format("cannot start TLS: {}", error.message()));
  GTlsConnection* tls = G_TLS_CONNECTION(tls_.get());
  g_tls_connection_set_require_close_notify(tls, FALSE);
  if (!ca_file.empty()) {
    const GlibObject<GTlsDatabase> trusted(g_tls_file_database_new(ca_file.c_str(), nullptr));
    if (!trusted) throw Error("cannot load ca_file; it must be PEM, and needs glib-networking");
    g_tls_connection_set_database(tls, trusted.get());
  }
  const auto refuse = +[](GTlsConnection*, GTlsCertificate*, GTlsCertificateFlags faults,
                          GTlsCertificateFlags* kept) -> gboolean {
    *kept = faults;
    return FALSE;
  };
  g_signal_connect(tls, "accept-certificate", G_CALLBACK(refuse), &certificate_faults_);
  if (g_tls_connection_handshake(tls, cancel_.get(), error.out())) return;
  if (certificate_faults_ == 0) throw Error(fmt::format("TLS failed: {}", error.message()));
  throw Error(fmt::format("the camera's TLS certificate {}", describe(certificate_faults_)));
}

void CameraSocket::send(std::string_view bytes) {
  auto* output = G_POLLABLE_OUTPUT_STREAM(g_io_stream_get_output_stream(stream()));
  while (!bytes.empty()) {
    GioError error;
    const gssize sent = g_pollable_output_stream_write_nonblocking(
        output, bytes.data(), bytes.size(), nullptr, error.out());
    if (error.is(G_IO_ERROR_WOULD_BLOCK)) throw Error("the camera no longer reads its requests");
    if (sent < 0) error.raise();
    bytes.remove_prefix(sent);
  }
}

std::string_view CameraSocket::receive(Clock::time_point deadline, std::span<const int> other) {
  std::vector<pollfd> watched{{cancel_descriptor_, POLLIN}, {g_socket_get_fd(socket()), POLLIN}};
  for (const int descriptor : other) watched.push_back({descriptor, POLLIN});
  const Clock::time_point now = Clock::now();
  const Duration wait = std::clamp(deadline, now, now + std::chrono::minutes(1)) - now;
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(wait).count();
  if (poll(watched.data(), watched.size(), tls_has_more_ ? 0 : milliseconds) < 0 &&
      errno != EINTR) {
    throw_errno("wait for the camera");
  }
  if (g_cancellable_is_cancelled(cancel_.get())) throw Error("interrupted");
  if (watched[1].revents == 0 && !tls_has_more_) return {};

  GioError error;
  const gssize size = g_pollable_input_stream_read_nonblocking(
      G_POLLABLE_INPUT_STREAM(g_io_stream_get_input_stream(stream())), buffer_.data(),
      buffer_.size(), nullptr, error.out());
  tls_has_more_ = tls_ && size > 0;
  if (size > 0) return {buffer_.data(), static_cast<std::size_t>(size)};
  if (size == 0) throw ConnectionClosed();
  if (error.is(G_IO_ERROR_WOULD_BLOCK)) return {};
  error.raise();
}

GlibObject<GInetAddress> CameraSocket::local_address() const {
  return host_of(g_socket_get_local_address(socket(), nullptr));
}

GlibObject<GInetAddress> CameraSocket::remote_address() const {
  return host_of(g_socket_get_remote_address(socket(), nullptr));
}

void SenderFilter::expect(GInetAddress* host, int port) {
  expected_host_.assign(reinterpret_cast<const char*>(g_inet_address_to_bytes(host)),
                        g_inet_address_get_native_size(host));
  expected_port_ = port;
}

bool SenderFilter::accepts(const sockaddr_storage& sender) {
  const auto& v4 = reinterpret_cast<const sockaddr_in&>(sender);
  const auto& v6 = reinterpret_cast<const sockaddr_in6&>(sender);
  const auto bytes_of = [](const auto& address) {
    return std::string(reinterpret_cast<const char*>(&address), sizeof address);
  };
  std::pair<std::string, int> from = sender.ss_family == AF_INET
                                         ? std::pair(bytes_of(v4.sin_addr), ntohs(v4.sin_port))
                                         : std::pair(bytes_of(v6.sin6_addr), ntohs(v6.sin6_port));
  const int likeness = from.first != expected_host_ ? 0 : from.second != expected_port_ ? 1 : 2;
  const Clock::time_point now = Clock::now();
  const bool takes_over = likeness > likeness_ ||
                          (likeness == likeness_ && now - last_heard_ > std::chrono::seconds(1));
  if (from != sender_ && !takes_over) return false;
  sender_ = std::move(from);
  likeness_ = likeness;
  last_heard_ = now;
  return true;
}

UdpPorts UdpPorts::unicast(const CameraSocket& camera) {
  const GlibObject<GInetAddress> any(
      g_inet_address_new_any(g_inet_address_get_family(camera.local_address().get())));
  for (int attempt = 0; attempt < 100; ++attempt) {
    UdpPorts ports;
    ports.rtp_ = bind_udp(any.get(), 0);
    if (!ports.rtp_) break;
    const GlibObject<GSocketAddress> bound(g_socket_get_local_address(ports.rtp_.get(), nullptr));
    ports.rtp_port_ = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound.get()));
    if (ports.rtp_port_ % 2 == 0) ports.rtcp_ = bind_udp(any.get(), ports.rtp_port_ + 1);
    if (!ports.rtcp_) continue;
    enlarge_buffer(ports.rtp_.get());
    for (SenderFilter& filter : ports.filters_) filter.expect(camera.remote_address().get(), 0);
    return ports;
  }
  throw Error("no pair of UDP ports is free");
}

UdpPorts UdpPorts::multicast(const CameraSocket& camera, const std::string& group, int port) {
  const GlibObject<GInetAddress> address(g_inet_address_new_from_string(group.c_str()));
  const GlibObject<GInetAddress> local = camera.local_address();
  if (!address || !g_inet_address_get_is_multicast(address.get()) || port < 1 || port > 65535 ||
      g_inet_address_get_family(address.get()) != G_SOCKET_FAMILY_IPV4 ||
      g_inet_address_get_family(local.get()) != G_SOCKET_FAMILY_IPV4) {
    throw Error("the camera offers only multicast, and names no IPv4 group and port");
  }
  UdpPorts ports;
  ports.rtp_ = bind_udp(address.get(), port);
  if (!ports.rtp_) throw Error(fmt::format("the camera's multicast port {} is taken", port));
  ip_mreq membership{};
  std::memcpy(&membership.imr_multiaddr, g_inet_address_to_bytes(address.get()), sizeof(in_addr));
  std::memcpy(&membership.imr_interface, g_inet_address_to_bytes(local.get()), sizeof(in_addr));
  if (setsockopt(g_socket_get_fd(ports.rtp_.get()), IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership,
                 sizeof membership)) {
    throw_errno("join the camera's multicast group");
  }
  enlarge_buffer(ports.rtp_.get());
  ports.filters_[0].expect(camera.remote_address().get(), 0);
  return ports;
}

void UdpPorts::aim_at(const CameraSocket& camera, int rtp_port, int rtcp_port) {
  const GlibObject<GInetAddress> host = camera.remote_address();
  constexpr auto empty_rtp_packet = "\x80\0\0\0\0\0\0\0\0\0\0\0"sv;
  send_datagram(rtp_.get(), at_port(host.get(), rtp_port).get(), empty_rtp_packet);
  filters_[0].expect(host.get(), rtp_port);
  filters_[1].expect(host.get(), rtcp_port);
  report_to_ = at_port(host.get(), rtcp_port);
  send_report();
}

void UdpPorts::send_report() {
  if (report_to_) send_datagram(rtcp_.get(), report_to_.get(), receiver_report);
}

std::vector<int> UdpPorts::descriptors() const {
  if (!rtcp_) return {g_socket_get_fd(rtp_.get())};
  return {g_socket_get_fd(rtp_.get()), g_socket_get_fd(rtcp_.get())};
}

void UdpPorts::receive(const std::function<void(std::string_view)>& handler) {
  std::array<char, largest_read> buffer;
  SenderFilter* filter = filters_.data();
  for (const int descriptor : descriptors()) {
    // The limit lets the caller see a request to stop, however fast datagrams come.
    for (int count = 0; count < 256; ++count) {
      sockaddr_storage sender{};
      socklen_t sender_size = sizeof sender;
      const ssize_t size = recvfrom(descriptor, buffer.data(), buffer.size(), MSG_DONTWAIT,
                                    reinterpret_cast<sockaddr*>(&sender), &sender_size);
      if (size < 0) break;
      if (filter->accepts(sender)) handler({buffer.data(), static_cast<std::size_t>(size)});
    }
    ++filter;
  }
}

}  // namespace cutwater::ingest
