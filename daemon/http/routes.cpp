#include "daemon/http/routes.hpp"

#include "daemon/http/camera_list.hpp"
#include "daemon/http/event_streams.hpp"
#include "daemon/http/gate.hpp"
#include "daemon/http/page.hpp"
#include "daemon/http/previews.hpp"
#include "daemon/run/daemon.hpp"

namespace cutwater::daemon {
namespace {

Response no_such_route() {
  return {404,
          "no such route; these are served:\n"
          "/\n/metrics\n/healthz\n/readyz\n/api/cameras\n/api/cameras/NAME/snapshot.jpg\n"
          "/api/cameras/NAME/stream.mjpeg\n/api/events\n/api/reload\n"};
}

Response allow_only(const std::string& methods) {
  return {.status = 405, .body = fmt::format("use {}\n", methods), .headers = {{"Allow", methods}}};
}

Response health(bool good, const char* otherwise) {
  return good ? Response{200, "ok\n"} : Response{503, otherwise};
}

class Router {
 public:
  Router(Daemon& daemon, const EventLog& events) : daemon_(daemon), events_(events) {}

  Response answer(const Request& request) {
    const std::string& path = request.path;
    const bool reads = request.method == "GET" || request.method == "HEAD";
    if (reads && path == "/healthz") return health(daemon_.makes_progress(), "a worker is stuck\n");
    if (reads && path == "/readyz") return health(daemon_.is_ready(), "starting or stopping\n");

    if (auto refusal = gate_.refusal(request, *daemon_.config())) return *refusal;
    if (path == "/api/reload") return request.method == "POST" ? reload() : allow_only("POST");
    if (!reads) return allow_only("GET, HEAD");
    Response response = read(request);
    if (response.stream) response.stream = while_admitted(request, std::move(response.stream));
    return response;
  }

 private:
  Response read(const Request& request) {
    constexpr std::string_view cameras = "/api/cameras/";
    const std::string& path = request.path;
    if (path == "/metrics") {
      return {200, daemon_.metrics(), "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (path == "/api/cameras") {
      return {200, camera_list(daemon_, request.host()), "application/json"};
    }
    if (path == "/api/events") return events_.answer(request);
    if (path.starts_with(cameras)) return preview(path.substr(cameras.size()), request);
    return page_at(path).value_or(no_such_route());
  }

  /// `rest` is `NAME/FILE`.
  Response preview(std::string_view rest, const Request& request) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    const std::string_view file = rest.substr(name.size());
    auto camera = daemon_.camera(name);
    if (!camera) return {404, "no such camera\n"};
    if (file == "/snapshot.jpg") return previews_.snapshot(*camera, request);
    if (file == "/stream.mjpeg") return previews_.stream(std::move(camera), request);
    return no_such_route();
  }

  Response reload() {
    const auto place = reloads_.take();
    if (!place) return unavailable("too many reloads at once");
    const auto refusal = daemon_.reload();
    return refusal ? Response{400, *refusal + '\n'} : Response{200, "reloaded\n"};
  }

  /// Ends a stream once a reload has withdrawn the login that opened it.
  Response::Stream while_admitted(const Request& request, Response::Stream stream) const {
    return [this, request, stream = std::move(stream)] {
      auto part = stream();
      if (!Gate::still_admits(request, *daemon_.config())) part.reset();
      return part;
    };
  }

  Daemon& daemon_;
  Gate gate_;
  Previews previews_;
  EventStreams events_;
  Places reloads_{16};
};

}  // namespace

Routes make_routes(Daemon& daemon, const EventLog& events) {
  const auto router = std::make_shared<Router>(daemon, events);
  return [router](const Request& request) { return router->answer(request); };
}

}  // namespace cutwater::daemon
