#include "daemon/http/server.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <system_error>
#include <vector>

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include "core/base/error.hpp"
#include "core/net/endpoint.hpp"

namespace cutwater::daemon {
namespace {

using namespace std::chrono_literals;

/// Either end of a connection, as the socket calls fill it in.
struct SocketAddress {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  ListenAddress numeric() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), std::stoi(port.data())};
  }

  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
};

int socket_of(const Owned<BIO, BIO_free>& listener) {
  return static_cast<int>(BIO_get_fd(listener.get(), nullptr));
}

Owned<BIO, BIO_free> listen_on(const ListenAddress& address) {
  Owned<BIO, BIO_free> listener(BIO_new_accept(address.to_string().c_str()));
  if (!listener || BIO_set_bind_mode(listener.get(), BIO_SOCK_REUSEADDR | BIO_SOCK_NONBLOCK) != 1 ||
      BIO_do_accept(listener.get()) != 1) {
    const std::string cause = std::generic_category().message(errno);
    throw Error(fmt::format("cannot listen for HTTP on {}: {}; change http.listen or --http-listen",
                            address.to_string(), cause));
  }
  return listener;
}

std::string local_endpoint_of(int socket) {
  SocketAddress own;
  getsockname(socket, own.get(), &own.size);
  const auto [host, port] = own.numeric();
  return local_endpoint(host, port);
}

}  // namespace

HttpServer::HttpServer(const ListenAddress& address, const std::optional<Certificate>& tls,
                       Routes routes)
    : routes_(std::move(routes)),
      listener_(listen_on(address)),
      endpoint_(local_endpoint_of(socket_of(listener_))),
      tls_(tls) {
  std::signal(SIGPIPE, SIG_IGN);
  acceptor_ = std::jthread([this](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { shutdown(socket_of(listener_), SHUT_RDWR); });
    while (!stop.stop_requested()) {
      pollfd listener{socket_of(listener_), POLLIN, 0};
      poll(&listener, 1, /*timeout=*/1000);
      conversations_.remove_if([](const Conversation& old) { return old.is_over(); });
      if (listener.revents == POLLIN) accept_one();
    }
  });
}

HttpServer::~HttpServer() {
  acceptor_ = {};
  for (Conversation& conversation : conversations_) conversation.cut();
}

void HttpServer::set_tls(const std::optional<Certificate>& tls) {
  std::optional<TlsContext> context(tls);
  const std::lock_guard lock(mutex_);
  tls_ = std::move(context);
}

std::string HttpServer::url() const {
  const std::lock_guard lock(mutex_);
  return (tls_ ? "https://" : "http://") + endpoint_;
}

void HttpServer::accept_one() {
  try {
    SocketAddress client;
    const int socket =
        accept4(socket_of(listener_), client.get(), &client.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) throw std::system_error(errno, std::generic_category());
    make_room();
    const std::lock_guard lock(mutex_);
    conversations_.emplace_back(socket, client.numeric().host, tls_, routes_);
  } catch (const std::exception& error) {
    trouble_.write(log::Level::warning,
                   fmt::format("HTTP: cannot take a connection: {}", error.what()));
    // What is lacking, such as descriptors or threads, will not be back at once.
    std::this_thread::sleep_for(50ms);
  }
}

/// Cuts the stalest connection of the address that has the most. Streams are spared: the routes
/// keep them to a part of the connections.
void HttpServer::make_room() {
  std::size_t count = 0;
  std::map<std::string_view, std::vector<Conversation*>> by_address;
  for (Conversation& conversation : conversations_) {
    if (conversation.is_cut()) continue;
    ++count;
    if (!conversation.is_streaming())
      by_address[conversation.client_address()].push_back(&conversation);
  }
  if (count < max_connections || by_address.empty()) return;

  const auto& [address, crowd] = *std::ranges::max_element(
      by_address, {}, [](const auto& entry) { return entry.second.size(); });
  std::ranges::min(crowd, {}, &Conversation::waiting_since)->cut();
  trouble_.write(log::Level::warning,
                 fmt::format("HTTP: {} connections are open; closing one from {}", count, address));
}

}  // namespace cutwater::daemon
