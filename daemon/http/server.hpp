#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "core/base/log.hpp"
#include "daemon/config/listen_address.hpp"
#include "daemon/http/conversation.hpp"

namespace cutwater::daemon {

/// Answers HTTP requests for as long as it lives, with a thread for each connection. A newcomer
/// always gets one, at the cost of an older connection if need be. Any thread may call it.
class HttpServer {
 public:
  static constexpr std::size_t max_connections = 256;

  /// Listens at once, or throws an Error that says why it cannot.
  HttpServer(const ListenAddress& address, const std::optional<Certificate>& tls, Routes routes);
  /// Cuts every connection, and waits for the routes to return.
  ~HttpServer();

  /// For later connections.
  void set_tls(const std::optional<Certificate>& tls);
  /// Where a client on this host finds it, without a final slash.
  std::string url() const;

 private:
  void accept_one();
  void make_room();

  const Routes routes_;
  const Owned<BIO, BIO_free> listener_;
  const std::string endpoint_;
  log::Throttle trouble_;

  mutable std::mutex mutex_;  ///< Guards `tls_`.
  std::optional<TlsContext> tls_;

  std::list<Conversation> conversations_;  ///< Used by `acceptor_` alone.
  std::jthread acceptor_;
};

}  // namespace cutwater::daemon
