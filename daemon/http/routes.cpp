#include "daemon/http/routes.hpp"

#include "daemon/http/routes/access.hpp"
#include "daemon/http/routes/camera_list.hpp"
#include "daemon/http/routes/event_streams.hpp"
#include "daemon/http/routes/page.hpp"
#include "daemon/http/routes/previews.hpp"
#include "daemon/http/thread_pool.hpp"
#include "daemon/run/daemon.hpp"

namespace cutwater::daemon {
namespace {

HttpResponse no_such_route() {
  return {404,
          "no such route; these are served:\n"
          "/\n/metrics\n/healthz\n/readyz\n/api/cameras\n/api/cameras/NAME/snapshot.jpg\n"
          "/api/cameras/NAME/stream.mjpeg\n/api/events\n/api/reload\n"};
}

HttpResponse allow_only(const std::string& methods) {
  return {.status = 405, .body = fmt::format("use {}\n", methods), .headers = {{"Allow", methods}}};
}

HttpResponse health(bool good, const char* otherwise) {
  return good ? HttpResponse{200, "ok\n"} : HttpResponse{503, otherwise};
}

bool is_read(const HttpRequest& request) {
  return request.method == "GET" || request.method == "HEAD";
}

class Router {
 public:
  Router(Daemon& daemon, const EventLog& events) : daemon_(daemon), events_(events) {}

  HttpResponse answer(const HttpRequest& request) {
    if (is_read(request) && request.path == "/healthz") {
      return run_on(status_threads_,
                    [this] { return health(daemon_.makes_progress(), "a worker is stuck\n"); });
    }
    if (is_read(request) && request.path == "/readyz") {
      return health(daemon_.is_ready(), "starting or stopping\n");
    }
    return access_.guard(request, *daemon_.config(),
                         std::bind_front(&Router::answer_allowed, this));
  }

 private:
  HttpResponse answer_allowed(const HttpRequest& request) {
    if (request.path == "/api/reload") {
      return request.method == "POST" ? reload() : allow_only("POST");
    }
    if (!is_read(request)) return allow_only("GET, HEAD");
    HttpResponse response = read(request);
    if (response.stream) response.stream = while_allowed(request, std::move(response.stream));
    return response;
  }

  HttpResponse read(const HttpRequest& request) {
    constexpr std::string_view cameras = "/api/cameras/";
    const std::string& path = request.path;
    if (path == "/metrics") {
      return run_on(status_threads_, [this] {
        return HttpResponse{200, daemon_.metrics(), "text/plain; version=0.0.4; charset=utf-8"};
      });
    }
    if (path == "/api/cameras") {
      return run_on(status_threads_, [this, host = request.host()] {
        return HttpResponse{200, camera_list(daemon_, host), "application/json"};
      });
    }
    if (path == "/api/events") return events_.answer(request);
    if (path.starts_with(cameras)) return preview(path.substr(cameras.size()), request);
    return page_at(path).value_or(no_such_route());
  }

  /// `rest` is `NAME/FILE`.
  HttpResponse preview(std::string_view rest, const HttpRequest& request) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    const std::string_view file = rest.substr(name.size());
    auto camera = daemon_.camera(name);
    if (!camera) return {404, "no such camera\n"};
    if (file == "/snapshot.jpg") return previews_.snapshot(std::move(camera), request);
    if (file == "/stream.mjpeg") return previews_.stream(std::move(camera), request);
    return no_such_route();
  }

  HttpResponse reload() {
    auto permit = reloads_.try_acquire();
    if (!permit) return unavailable("too many reloads at once");
    return run_on(reload_thread_, [this, permit = std::move(permit)] {
      const auto refusal = daemon_.reload();
      return refusal ? HttpResponse{400, *refusal + '\n'} : HttpResponse{200, "reloaded\n"};
    });
  }

  /// Ends a stream once a reload has withdrawn the login that opened it.
  HttpResponse::Stream while_allowed(const HttpRequest& request,
                                     HttpResponse::Stream stream) const {
    return [this, request, stream = std::move(stream)] {
      auto part = stream();
      if (!HttpAccess::is_allowed(request, *daemon_.config())) part.reset();
      return part;
    };
  }

  Daemon& daemon_;
  HttpAccess access_;
  Previews previews_;
  EventStreams events_;
  ConcurrencyLimit reloads_{16};
  ThreadPool reload_thread_{"http-reload", 1};
  ThreadPool status_threads_{"http-status", 2};
};

}  // namespace

HttpHandler make_routes(Daemon& daemon, const EventLog& events) {
  const auto router = std::make_shared<Router>(daemon, events);
  return [router](const HttpRequest& request) { return router->answer(request); };
}

}  // namespace cutwater::daemon
