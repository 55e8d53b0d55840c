#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/net/certificate.hpp"
#include "daemon/config/listen_address.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

/// Answers HTTP requests for as long as it lives, all on one thread. It takes every new connection,
/// and closes an older one if there are too many. Any thread may call it.
class HttpServer {
 public:
  static constexpr std::size_t max_connections = 256;
  /// Connections that have had a response `for_viewer` are counted apart from the others.
  static constexpr std::size_t max_viewers = 2048;

  /// Listens at once, or throws an Error that says why it cannot.
  HttpServer(const ListenAddress& address, const std::optional<Certificate>& tls,
             HttpHandler handler);
  /// Closes every connection, and waits for the routes to return.
  ~HttpServer();

  /// For later connections.
  void set_tls(const std::optional<Certificate>& tls);
  /// Where a client on this host finds it, without a final slash.
  std::string url() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace cutwater::daemon
