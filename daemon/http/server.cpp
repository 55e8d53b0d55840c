#include "daemon/http/server.hpp"

#include <system_error>
#include <thread>

#include <fmt/core.h>
#include <httplib.h>

#include "core/endpoint.hpp"
#include "core/error.hpp"

namespace cutwater::daemon {
namespace {

Response answer(const Routes& routes, const httplib::Request& request) {
  try {
    return routes({request.method, request.path, request.params, request.get_header_value("Host"),
                   request.get_header_value("Authorization")});
  } catch (const std::exception& error) {
    return {500, fmt::format("{}\n", error.what())};
  }
}

}  // namespace

class HttpServer::Listener final : httplib::Server {
 public:
  /// Writes the port that it got to `address`.
  Listener(ListenAddress& address, Routes routes) {
    new_task_queue = [] { return new httplib::ThreadPool(threads); };
    // The library's own choice, SO_REUSEPORT, would share a port that is in use.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
    // An idle connection would hold a thread.
    set_keep_alive_max_count(1);
    set_keep_alive_timeout(2);
    set_default_headers({{"Accept-Ranges", "none"},
                         {"Cache-Control", "no-store"},
                         {"X-Content-Type-Options", "nosniff"}});
    // This comes before the library reads a body, which no route takes.
    set_pre_routing_handler([routes = std::move(routes)](const auto& request, auto& response) {
      respond(answer(routes, request), request, response);
      return HandlerResponse::Handled;
    });
    bind(address);
    thread_ = std::thread([this] { listen_after_bind(); });
    // Until then `stop` would do nothing.
    while (!is_running()) std::this_thread::yield();
  }

  ~Listener() override {
    stop();
    thread_.join();
  }

 private:
  static void respond(Response ours, const httplib::Request& request, httplib::Response& response) {
    auto& wishes = const_cast<httplib::Request&>(request);
    // Every answer is made afresh, so parts of two would not fit together.
    wishes.ranges.clear();
    // For a browser the library picks Brotli's slowest level, which takes seconds on large answers.
    wishes.headers.erase("Accept-Encoding");
    response.status = ours.status;
    response.body = std::move(ours.body);
    response.set_header("Content-Type", ours.content_type);
    for (const auto& [name, value] : ours.headers) response.set_header(name, value);
  }

  void bind(ListenAddress& address) {
    const int port = address.port == 0                          ? bind_to_any_port(address.host)
                     : bind_to_port(address.host, address.port) ? address.port
                                                                : -1;
    // Listening again lengthens the library's backlog of 5.
    if (port < 0 || ::listen(svr_sock_, SOMAXCONN) != 0) {
      const std::string cause = std::generic_category().message(errno);
      throw Error(
          fmt::format("cannot listen for HTTP on {}: {}; change http.listen or --http-listen",
                      address.to_string(), cause));
    }
    address.port = port;
  }

  std::thread thread_;
};

HttpServer::HttpServer(ListenAddress address, Routes routes)
    : address_(std::move(address)),
      listener_(std::make_unique<Listener>(address_, std::move(routes))) {}

HttpServer::~HttpServer() = default;

std::string HttpServer::url() const {
  return "http://" + local_endpoint(address_.host, address_.port);
}

std::string basic_authorization(const std::string& user, const std::string& password) {
  return httplib::make_basic_authentication_header(user, password).second;
}

}  // namespace cutwater::daemon
