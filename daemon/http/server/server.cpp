#include "daemon/http/server/server.hpp"

#include <algorithm>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include <boost/asio/post.hpp>
#include <fcntl.h>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "core/net/endpoint.hpp"
#include "daemon/http/server/connection.hpp"

namespace cutwater::daemon {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// Accepting usually fails for lack of descriptors, so trying again at once would spin.
constexpr std::chrono::milliseconds pause_after_failed_accept{50};

tcp::acceptor listen_on(asio::io_context& io, const ListenAddress& address) {
  try {
    return {io, tcp::endpoint(asio::ip::make_address(address.host), address.port)};
  } catch (const boost::system::system_error& error) {
    throw Error(fmt::format("cannot listen for HTTP on {}: {}; change http.listen or --http-listen",
                            address.to_string(), error.code().message()));
  }
}

}  // namespace

class HttpServer::Impl {
 public:
  Impl(const ListenAddress& address, const std::optional<Certificate>& tls, HttpHandler handler)
      : shared_{std::make_shared<asio::io_context>(1), std::move(handler),
                [this](const HttpConnection& connection) { enforce_limit(connection); }},
        acceptor_(listen_on(*shared_.io, address)),
        pause_(*shared_.io),
        endpoint_(local_endpoint(address.host, acceptor_.local_endpoint().port())),
        tls_(tls) {
    fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
    std::signal(SIGPIPE, SIG_IGN);
    accept();
    thread_ = std::jthread([this] { run(); });
    pthread_setname_np(thread_.native_handle(), "http");
  }

  /// The thread ends once the last operation and the last job of a route have.
  ~Impl() {
    asio::post(*shared_.io, [this] {
      acceptor_.close();
      for (const auto& connection : open_connections()) connection->close();
    });
  }

  void set_tls(const std::optional<Certificate>& tls) {
    std::optional<TlsContext> context(tls);
    const std::lock_guard lock(mutex_);
    tls_ = std::move(context);
  }

  std::string url() const { return (tls() ? "https://" : "http://") + endpoint_; }

 private:
  using Connections = std::vector<std::shared_ptr<HttpConnection>>;

  std::optional<TlsContext> tls() const {
    const std::lock_guard lock(mutex_);
    return tls_;
  }

  /// An exception, such as for a lack of memory, ends only the connection that it came from.
  void run() {
    while (!shared_.io->stopped()) {
      try {
        shared_.io->run();
      } catch (const std::exception& error) {
        warn(fmt::format("a connection failed: {}", error.what()));
        accept();
      }
    }
  }

  void accept() {
    if (!acceptor_.is_open() || is_accepting_) return;
    acceptor_.async_accept(peer_, [this](const error_code& error, tcp::socket socket) {
      is_accepting_ = false;
      if (!acceptor_.is_open()) return;
      if (error) {
        warn("cannot accept a connection: " + error.message());
        pause_.expires_after(pause_after_failed_accept);
        return pause_.async_wait([this](const error_code&) { accept(); });
      }
      std::string client_address = peer_.address().to_string();
      accept();
      const auto connection = std::make_shared<HttpConnection>(
          std::move(socket), std::move(client_address), tls(), shared_);
      connections_.push_back(connection);
      enforce_limit(*connection);
      connection->start();
    });
    is_accepting_ = true;
  }

  Connections open_connections() {
    std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
    Connections open(connections_.begin(), connections_.end());
    std::erase_if(open, [](const auto& connection) { return connection->is_closed(); });
    return open;
  }

  /// If there are too many of the newcomer's kind, the address that has the most loses the one that
  /// has waited longest. Streams are spared, since the routes limit those.
  void enforce_limit(const HttpConnection& newcomer) {
    Connections same_kind = open_connections();
    std::erase_if(same_kind,
                  [&](const auto& other) { return other->is_viewer() != newcomer.is_viewer(); });
    const std::size_t limit = newcomer.is_viewer() ? max_viewers : max_connections;
    if (same_kind.size() <= limit) return;

    std::map<std::string_view, Connections> by_address;
    for (const auto& other : same_kind) {
      if (other.get() != &newcomer && !other->is_streaming()) {
        by_address[other->client_address()].push_back(other);
      }
    }
    if (by_address.empty()) return;
    const auto& [address, connections] = *std::ranges::max_element(
        by_address, {}, [](const auto& entry) { return entry.second.size(); });
    std::ranges::min(connections, {}, &HttpConnection::waiting_since)->close();
    warn(fmt::format("{} connections are open; closing one from {}", limit, address));
  }

  void warn(const std::string& message) {
    warnings_.write(log::Level::warning, "HTTP: " + message);
  }

  const HttpConnection::Shared shared_;
  tcp::acceptor acceptor_;
  tcp::endpoint peer_;
  bool is_accepting_ = false;
  asio::steady_timer pause_;
  const std::string endpoint_;
  std::vector<std::weak_ptr<HttpConnection>> connections_;
  log::Throttle warnings_;

  mutable std::mutex mutex_;  ///< Guards `tls_`.
  std::optional<TlsContext> tls_;

  std::jthread thread_;
};

HttpServer::HttpServer(const ListenAddress& address, const std::optional<Certificate>& tls,
                       HttpHandler handler)
    : impl_(std::make_unique<Impl>(address, tls, std::move(handler))) {}

HttpServer::~HttpServer() = default;

void HttpServer::set_tls(const std::optional<Certificate>& tls) { impl_->set_tls(tls); }

std::string HttpServer::url() const { return impl_->url(); }

}  // namespace cutwater::daemon
