#include "tests/support/port.hpp"

#include <mutex>
#include <set>
#include <system_error>

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace cutwater::test {
namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

int tcp_socket() { return checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"); }

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

int free_port() {
  static std::mutex mutex;
  static std::set<int> given;
  const std::lock_guard lock(mutex);
  while (true) {
    const int port = SilentListener().port();
    if (given.insert(port).second) return port;
  }
}

bool is_listening(int port) {
  const int client = tcp_socket();
  const sockaddr_in address = loopback(port);
  const int result = connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  close(client);
  return result == 0;
}

SilentListener::SilentListener() : socket_(tcp_socket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  checked(bind(socket_, reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(listen(socket_, SOMAXCONN), "listen");
  checked(getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  port_ = ntohs(address.sin_port);
}

SilentListener::~SilentListener() { close(socket_); }

bool SilentListener::was_called() const {
  pollfd waiting{.fd = socket_, .events = POLLIN};
  return poll(&waiting, 1, 0) > 0;
}

}  // namespace cutwater::test
