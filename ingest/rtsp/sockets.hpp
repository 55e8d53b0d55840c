#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <gio/gio.h>
#include <sys/socket.h>

#include "core/base/error.hpp"
#include "core/base/glib.hpp"
#include "core/base/time.hpp"
#include "core/net/url.hpp"

namespace cutwater::ingest {

class ConnectionClosed : public Error {
 public:
  ConnectionClosed() : Error("the camera closed the connection") {}
};

/// The TCP or TLS connection to a camera. It belongs to one thread. A request on `stop` ends any
/// wait with an Error, even that for a name lookup.
class CameraSocket {
 public:
  CameraSocket(const Url& url, const std::filesystem::path& ca_file, const std::stop_token& stop);
  ~CameraSocket();

  /// Never waits: requests are so short that they fit in the socket's buffer.
  void send(std::string_view bytes);
  /// Waits for bytes, for the deadline, or for one of the `other` descriptors to become readable.
  /// The result may be empty, and is valid until the next call.
  std::string_view receive(Clock::time_point deadline, std::span<const int> other = {});

  GlibObject<GInetAddress> local_address() const;
  GlibObject<GInetAddress> remote_address() const;

 private:
  void start_tls(GSocketConnectable* server, const std::filesystem::path& ca_file);
  GSocket* socket() const { return g_socket_connection_get_socket(tcp_.get()); }
  GIOStream* stream() const { return tls_ ? tls_.get() : G_IO_STREAM(tcp_.get()); }

  GlibObject<GCancellable> cancel_{g_cancellable_new()};
  std::stop_callback<std::function<void()>> on_stop_;
  GlibObject<GSocketConnection> tcp_;
  GlibObject<GIOStream> tls_;
  GTlsCertificateFlags certificate_faults_{};
  int cancel_descriptor_ = -1;
  bool tls_has_more_ = false;  ///< TLS may hold bytes of which the socket no longer knows.
  std::vector<char> buffer_;
};

/// An RTCP receiver report with no statistics, and the source description that must follow it (RFC
/// 3550, 6.1). Some cameras end a session that sends none.
inline constexpr std::string_view receiver_report(
    "\x80\xc9\0\1cutw\x81\xca\0\4cutw\1\10cutwater\0\0", 28);

/// Keeps a UDP port to one sender, so that another camera's video cannot mix with this one's. That
/// is the camera's own address and port, or failing those the first sender: behind a NAT, and on a
/// host with several addresses, they can differ from what the camera says.
class SenderFilter {
 public:
  void expect(GInetAddress* host, int port);
  bool accepts(const sockaddr_storage& sender);

 private:
  std::string expected_host_;  ///< The address's bytes.
  int expected_port_ = 0;
  std::pair<std::string, int> sender_;
  int likeness_ = -1;  ///< Of `sender_`: 1 for the expected host, 2 for the port as well.
  Clock::time_point last_heard_;
};

/// The UDP ports on which one track's RTP and RTCP arrive. It belongs to one thread.
class UdpPorts {
 public:
  /// Takes a free even port for RTP, and the next one for RTCP.
  static UdpPorts unicast(const CameraSocket& camera);
  /// Joins a group, on the network interface that leads to the camera.
  static UdpPorts multicast(const CameraSocket& camera, const std::string& group, int port);

  int rtp_port() const { return rtp_port_; }
  std::vector<int> descriptors() const;

  /// Sends from both ports to the camera's, which opens the way back through a NAT.
  void aim_at(const CameraSocket& camera, int rtp_port, int rtcp_port);
  void send_report();
  /// Passes on each datagram that waits on a port.
  void receive(const std::function<void(std::string_view)>& handler);

 private:
  GlibObject<GSocket> rtp_;
  GlibObject<GSocket> rtcp_;
  GlibObject<GSocketAddress> report_to_;
  std::array<SenderFilter, 2> filters_;  ///< For RTP and RTCP.
  int rtp_port_ = 0;
};

}  // namespace cutwater::ingest
