#include "daemon/http/routes.hpp"

#include "core/base/error.hpp"
#include "daemon/http/routes/access.hpp"
#include "daemon/http/routes/archive_routes.hpp"
#include "daemon/http/routes/camera_list.hpp"
#include "daemon/http/routes/event_streams.hpp"
#include "daemon/http/routes/hls.hpp"
#include "daemon/http/routes/page.hpp"
#include "daemon/http/routes/previews.hpp"
#include "daemon/http/routes/query.hpp"
#include "daemon/http/thread_pool.hpp"
#include "daemon/run/daemon.hpp"

namespace cutwater::daemon {
namespace {

HttpResponse no_such_route() {
  return {404,
          "no such route; these are served:\n"
          "/\n/metrics\n/healthz\n/readyz\n/api/cameras\n/api/cameras/NAME/snapshot.jpg\n"
          "/api/cameras/NAME/stream.mjpeg\n/api/cameras/NAME/clip.mp4\n/api/cameras/NAME/objects\n"
          "/api/events\n/api/history\n/api/snapshots/FILE\n/api/event_sinks\n/api/reload\n"
          "/hls/PATH/index.m3u8\n"};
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

HttpResponse login_withdrawn() { return {403, "a reload has withdrawn this login\n"}; }

class Router {
 public:
  Router(Daemon& daemon, const EventLog& events)
      : daemon_(daemon),
        previews_([&daemon] { return daemon.config()->login.has_value(); }),
        events_(events),
        archive_(events, daemon.events()) {}

  HttpResponse answer(const HttpRequest& request) {
    if (is_read(request) && request.path == "/healthz") {
      return health(daemon_.makes_progress(), "a worker is stuck\n");
    }
    if (is_read(request) && request.path == "/readyz") {
      return health(daemon_.is_ready(), "starting or stopping\n");
    }
    return access_.guard(request, *daemon_.config(),
                         std::bind_front(&Router::answer_allowed, this));
  }

 private:
  HttpResponse answer_allowed(const HttpRequest& request) {
    // A reload may have come while the answer to its login was held back.
    if (!HttpAccess::is_allowed(request, *daemon_.config())) return login_withdrawn();
    if (request.path == "/api/reload") {
      return request.method == "POST" ? reload() : allow_only("POST");
    }
    if (!is_read(request)) return allow_only("GET, HEAD");
    return while_allowed(request, read(request));
  }

  HttpResponse read(const HttpRequest& request) {
    constexpr std::string_view cameras = "/api/cameras/";
    constexpr std::string_view snapshots = "/api/snapshots/";
    const std::string& path = request.path;
    if (path == "/metrics") {
      return run_on(metrics_thread_, [this] {
        return HttpResponse{200, daemon_.metrics(), "text/plain; version=0.0.4; charset=utf-8"};
      });
    }
    if (path == "/api/cameras") {
      return run_on(
          list_thread_, [this, host = request.host(), only = request.parameter("camera")] {
            return HttpResponse{200, camera_list(daemon_, host, only), "application/json"};
          });
    }
    if (hls_path_of(request)) return serve_hls(request);
    if (path == "/api/event_sinks") return {200, event_sink_list(daemon_), "application/json"};
    if (path == "/api/events") return events_.events(request);
    if (path == "/api/history") return archive_.history(daemon_.config(), request);
    if (path.starts_with(snapshots)) {
      allow_parameters(request, {});
      return archive_.snapshot(*daemon_.config(), path.substr(snapshots.size()));
    }
    if (path.starts_with(cameras)) return read_camera(path.substr(cameras.size()), request);
    return page_at(path).value_or(no_such_route());
  }

  /// `rest` is `NAME/FILE`.
  HttpResponse read_camera(std::string_view rest, const HttpRequest& request) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    const std::string_view file = rest.substr(name.size());
    auto camera = daemon_.camera(name);
    if (!camera) return {404, "no such camera\n"};
    if (file == "/snapshot.jpg") return previews_.snapshot(std::move(camera), request);
    if (file == "/stream.mjpeg") return previews_.stream(std::move(camera), request);
    if (file == "/objects") return events_.objects(std::move(camera), request);
    if (file == "/clip.mp4") return archive_.clip(*daemon_.config(), *camera->settings(), request);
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

  /// Withholds a late answer, or breaks a stream off, once a reload has withdrawn the login that
  /// opened it.
  HttpResponse while_allowed(const HttpRequest& request, HttpResponse response) const {
    if (response.deferred) {
      response.deferred = [this, &request, deferred = std::move(response.deferred)] {
        auto ready = deferred();
        if (ready && !HttpAccess::is_allowed(request, *daemon_.config()))
          return std::optional(login_withdrawn());
        return ready ? std::optional(while_allowed(request, std::move(*ready))) : std::nullopt;
      };
    } else if (response.stream) {
      response.stream = [this, &request, stream = std::move(response.stream)] {
        auto part = stream();
        if (!HttpAccess::is_allowed(request, *daemon_.config()))
          throw Error("its login was withdrawn");
        return part;
      };
    }
    return response;
  }

  Daemon& daemon_;
  HttpAccess access_;
  Previews previews_;
  EventStreams events_;
  ArchiveRoutes archive_;
  ConcurrencyLimit reloads_{16};
  ThreadPool reload_thread_{"http-reload", 1};
  ThreadPool metrics_thread_{"http-metrics", 1};
  ThreadPool list_thread_{"http-list", 1};
};

}  // namespace

HttpHandler make_routes(Daemon& daemon, const EventLog& events) {
  const auto router = std::make_shared<Router>(daemon, events);
  return [router](const HttpRequest& request) { return router->answer(request); };
}

}  // namespace cutwater::daemon
