#include "tests/support/raw_client.hpp"

#include <array>
#include <system_error>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

namespace cutwater::test {

RawClient::RawClient(int port, std::string_view bytes, const char* address)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in from{AF_INET, 0, {inet_addr(address)}};
  const sockaddr_in to{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (bind(socket_, reinterpret_cast<const sockaddr*>(&from), sizeof(from)) != 0 ||
      connect(socket_, reinterpret_cast<const sockaddr*>(&to), sizeof(to)) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect");
  }
  send(bytes);
}

RawClient::~RawClient() { close(socket_); }

bool RawClient::send(std::string_view bytes) {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

const std::string& RawClient::heard() {
  std::array<char, 4096> chunk{};
  ssize_t count = 0;
  while ((count = recv(socket_, chunk.data(), chunk.size(), MSG_DONTWAIT)) > 0) {
    heard_.append(chunk.data(), count);
  }
  if (count == 0 || errno != EAGAIN) open_ = false;
  return heard_;
}

bool RawClient::is_open() {
  heard();
  return open_;
}

bool RawClient::hears(std::string_view text) {
  const auto has_come = [&] { return heard().find(text) != std::string::npos; };
  return wait_until([&] { return has_come() || !open_; }) && has_come();
}

int RawClient::status() { return hears("\r\n") ? std::stoi(heard_.substr(heard_.find(' '))) : 0; }

bool RawClient::is_dropped() {
  return wait_until([&] { return !is_open(); });
}

std::string get_request(const std::string& path, const std::string& headers) {
  return fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", path, headers);
}

}  // namespace cutwater::test
