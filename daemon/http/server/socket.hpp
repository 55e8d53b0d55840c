#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <boost/asio/ip/tcp.hpp>

#include "daemon/http/server/tls.hpp"

namespace cutwater::daemon {

/// A client's TCP socket, with or without TLS. One operation at a time may be in progress, and the
/// socket and the buffers must outlive it. For the server's thread alone.
class HttpSocket {
 public:
  /// Gets whether the operation succeeded, and how many bytes it moved.
  using Done = std::function<void(bool, std::size_t)>;

  HttpSocket(boost::asio::ip::tcp::socket socket, const std::optional<TlsContext>& tls);
  ~HttpSocket();

  /// Does the TLS handshake, if there is one.
  void open(const Done& done);
  void read_some(std::span<char> buffer, const Done& done);
  void write(const std::array<std::string_view, 3>& pieces, const Done& done);
  /// Ends our side, and discards what the client still sends until it hangs up. Closing with bytes
  /// unread would reset the connection, and the client could lose the last response.
  void shut_down(std::span<char> scratch, const Done& done);

  bool client_has_left();
  /// Makes the operation in progress fail.
  void cancel();
  void close();

 private:
  struct Tls;

  void drain(std::span<char> scratch, const Done& done);

  boost::asio::ip::tcp::socket tcp_;
  std::unique_ptr<Tls> tls_;
};

}  // namespace cutwater::daemon
