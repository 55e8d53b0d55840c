#include "daemon/http/server/socket.hpp"

#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>

namespace cutwater::daemon {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// With the kernel's megabytes, a stream on a slow link would run many seconds behind.
constexpr int max_unsent_bytes = 128 << 10;

/// One handler type for all operations, so that Asio's templates are instantiated once.
struct Completion {
  void operator()(const error_code& error, std::size_t bytes = 0) const { done(!error, bytes); }

  HttpSocket::Done done;
};

/// Asio's context frees the handle that it is given.
SSL_CTX* new_reference(const TlsContext& tls) {
  SSL_CTX_up_ref(tls.get());
  return tls.get();
}

}  // namespace

struct HttpSocket::Tls {
  Tls(tcp::socket& socket, const TlsContext& tls)
      : context(new_reference(tls)), stream(socket, context) {}

  asio::ssl::context context;
  asio::ssl::stream<tcp::socket&> stream;
};

HttpSocket::HttpSocket(tcp::socket socket, const std::optional<TlsContext>& tls)
    : tcp_(std::move(socket)), tls_(tls ? std::make_unique<Tls>(tcp_, *tls) : nullptr) {
  fcntl(tcp_.native_handle(), F_SETFD, FD_CLOEXEC);
  for (const auto& [option, value] :
       {std::pair{TCP_NODELAY, 1}, std::pair{TCP_NOTSENT_LOWAT, max_unsent_bytes}}) {
    setsockopt(tcp_.native_handle(), IPPROTO_TCP, option, &value, sizeof(value));
  }
}

HttpSocket::~HttpSocket() = default;

void HttpSocket::open(const Done& done) {
  if (!tls_) return done(true, 0);
  tls_->stream.async_handshake(asio::ssl::stream_base::server, Completion{done});
}

void HttpSocket::read_some(std::span<char> buffer, const Done& done) {
  const asio::mutable_buffer target(buffer.data(), buffer.size());
  if (tls_) return tls_->stream.async_read_some(target, Completion{done});
  tcp_.async_read_some(target, Completion{done});
}

void HttpSocket::write(const std::array<std::string_view, 3>& pieces, const Done& done) {
  const std::array<asio::const_buffer, 3> buffers{asio::buffer(pieces[0]), asio::buffer(pieces[1]),
                                                  asio::buffer(pieces[2])};
  if (tls_) return asio::async_write(tls_->stream, buffers, Completion{done});
  asio::async_write(tcp_, buffers, Completion{done});
}

void HttpSocket::shut_down(std::span<char> scratch, const Done& done) {
  const Done end_tcp = [this, scratch, done](bool, std::size_t) {
    error_code ignored;
    tcp_.shutdown(tcp::socket::shutdown_send, ignored);
    drain(scratch, done);
  };
  if (!tls_) return end_tcp(true, 0);
  // With this flag OpenSSL sends close_notify without waiting for the client's.
  SSL_set_shutdown(tls_->stream.native_handle(), SSL_RECEIVED_SHUTDOWN);
  tls_->stream.async_shutdown(Completion{end_tcp});
}

void HttpSocket::drain(std::span<char> scratch, const Done& done) {
  tcp_.async_read_some(asio::mutable_buffer(scratch.data(), scratch.size()),
                       Completion{[this, scratch, done](bool more, std::size_t) {
                         more ? drain(scratch, done) : done(true, 0);
                       }});
}

bool HttpSocket::client_has_left() {
  pollfd watched{tcp_.native_handle(), POLLRDHUP, 0};
  return poll(&watched, 1, 0) > 0;
}

void HttpSocket::cancel() {
  error_code ignored;
  tcp_.cancel(ignored);
}

void HttpSocket::close() {
  error_code ignored;
  tcp_.close(ignored);
}

}  // namespace cutwater::daemon
