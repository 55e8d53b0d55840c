#include "daemon/http/wire.hpp"

#include <array>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

namespace cutwater::daemon {
namespace {

using Chunk = std::array<char, 4096>;

/// With the kernel's megabytes, a stream on a slow link would run many seconds behind.
constexpr int max_unsent_bytes = 128 << 10;

void set_tcp_option(int socket, int option, int value) {
  setsockopt(socket, IPPROTO_TCP, option, &value, sizeof(value));
}

}  // namespace

Wire::Wire(int socket, const std::optional<TlsContext>& tls)
    : socket_(socket), bio_(BIO_new_socket(socket, BIO_CLOSE)) {
  if (!bio_) throw std::bad_alloc();
  set_tcp_option(socket, TCP_NODELAY, 1);
  set_tcp_option(socket, TCP_NOTSENT_LOWAT, max_unsent_bytes);
  if (!tls) return;
  BIO* cipher = BIO_new_ssl(tls->get(), /*client=*/0);
  if (cipher == nullptr) throw std::bad_alloc();
  bio_.reset(BIO_push(cipher, bio_.release()));
}

template <class Transfer>
bool Wire::persist(Clock::time_point deadline, const Transfer& transfer) {
  do {
    ERR_clear_error();
    if (transfer() == 1) return true;
  } while (BIO_should_retry(bio_.get()) &&
           wait_for(BIO_should_read(bio_.get()) ? POLLIN : POLLOUT, deadline));
  return false;
}

bool Wire::wait_for(short events, Clock::time_point deadline) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  pollfd watched{socket_, events, 0};
  return left > 0 && poll(&watched, 1, static_cast<int>(left)) != 0;
}

bool Wire::receive(std::string& bytes, Clock::time_point deadline) {
  Chunk chunk;
  std::size_t count = 0;
  const auto read = [&] { return BIO_read_ex(bio_.get(), chunk.data(), chunk.size(), &count); };
  if (!persist(deadline, read)) return false;
  bytes.append(chunk.data(), count);
  return true;
}

bool Wire::send(std::string_view bytes, Clock::time_point deadline) {
  std::size_t count = 0;
  const auto write = [&] { return BIO_write_ex(bio_.get(), bytes.data(), bytes.size(), &count); };
  while (!bytes.empty() && persist(deadline, write)) bytes.remove_prefix(count);
  return bytes.empty();
}

bool Wire::client_has_left() const {
  pollfd watched{socket_, POLLRDHUP, 0};
  return poll(&watched, 1, 0) > 0;
}

void Wire::close_gently() {
  BIO_ssl_shutdown(bio_.get());
  shutdown(socket_, SHUT_WR);
  // Closing with bytes unread would reset the connection.
  const auto deadline = Clock::now() + std::chrono::seconds(1);
  Chunk ignored;
  while (wait_for(POLLIN, deadline) && recv(socket_, ignored.data(), ignored.size(), 0) > 0) {
  }
  cut();
}

void Wire::cut() { shutdown(socket_, SHUT_RDWR); }

}  // namespace cutwater::daemon
