#pragma once

#include <memory>
#include <string>

#include "daemon/config/listen_address.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

/// Answers HTTP requests on its own threads, for as long as it lives. Any thread may call it.
class HttpServer {
 public:
  /// How many requests it answers at once.
  static constexpr int threads = 16;

  /// Listens at once, or throws an Error that says why it cannot.
  HttpServer(ListenAddress address, Routes routes);
  /// Waits for the requests that have begun.
  ~HttpServer();

  /// Where a client on this host finds it, without a final slash.
  std::string url() const;

 private:
  class Listener;

  ListenAddress address_;
  std::unique_ptr<Listener> listener_;
};

/// The Authorization header that a client sends for this login.
std::string basic_authorization(const std::string& user, const std::string& password);

}  // namespace cutwater::daemon
