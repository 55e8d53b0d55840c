#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <string_view>
#include <thread>

#include "core/base/file.hpp"
#include "core/base/time.hpp"

namespace cutwater::test {

/// Accepts connections on a free loopback port, and serves each on a thread of its own.
class TcpServer {
 public:
  /// The connection closes when it returns, which it must do soon after `stop`.
  using Serve = std::function<void(int socket, const std::stop_token& stop)>;

  explicit TcpServer(Serve serve);

  int port() const { return port_; }
  int connections() const { return connections_; }

 private:
  const Descriptor listener_;
  int port_ = 0;
  std::atomic<int> connections_ = 0;
  std::jthread thread_;
};

bool is_readable(int socket, Duration wait);
/// False once the other side has hung up.
bool send_all(int socket, std::string_view bytes);

}  // namespace cutwater::test
