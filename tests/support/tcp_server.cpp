#include "tests/support/tcp_server.hpp"

#include <vector>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

namespace cutwater::test {

TcpServer::TcpServer(Serve serve) : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int yes = 1;
  if (setsockopt(listener_.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes) != 0 ||
      bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    throw_errno("listen");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this, serve = std::move(serve)](const std::stop_token& stop) {
    std::vector<std::jthread> clients;
    while (!stop.stop_requested()) {
      if (!is_readable(listener_.get(), std::chrono::milliseconds(20))) continue;
      Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      ++connections_;
      clients.emplace_back([&serve, stop, owned = std::move(client)] { serve(owned.get(), stop); });
    }
  });
}

bool is_readable(int socket, Duration wait) {
  pollfd watched{socket, POLLIN};
  return poll(&watched, 1, std::chrono::ceil<std::chrono::milliseconds>(wait).count()) > 0;
}

bool send_all(int socket, std::string_view bytes) {
  return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

}  // namespace cutwater::test
