#include "daemon/http/routes.hpp"

#include "daemon/http/camera_list.hpp"
#include "daemon/http/gate.hpp"
#include "daemon/http/snapshots.hpp"
#include "daemon/run/daemon.hpp"

namespace cutwater::daemon {
namespace {

constexpr std::string_view route_list =
    "/metrics\n/healthz\n/readyz\n/api/cameras\n/api/cameras/NAME/snapshot.jpg\n";

Response health(bool good, const char* otherwise) {
  return good ? Response{200, "ok\n"} : Response{503, otherwise};
}

class Router {
 public:
  Router(const Daemon& daemon, Config config) : daemon_(daemon), config_(std::move(config)) {}

  Response answer(const Request& request) {
    if (request.method != "GET" && request.method != "HEAD") {
      return {.status = 405, .body = "only GET is allowed\n", .headers = {{"Allow", "GET, HEAD"}}};
    }
    const std::string& path = request.path;
    if (path == "/healthz") return health(daemon_.makes_progress(), "a worker is stuck\n");
    if (path == "/readyz") return health(daemon_.is_ready(), "starting or stopping\n");

    if (auto refusal = gate_.refusal(request, config_)) return *refusal;
    if (path == "/metrics") {
      return {200, daemon_.metrics(), "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (path == "/api/cameras") return {200, camera_list(daemon_), "application/json"};
    for (const auto& camera : daemon_.cameras()) {
      if (path == "/api/cameras/" + camera->name() + "/snapshot.jpg") {
        return snapshots_.answer(*camera, request);
      }
    }
    return {404, fmt::format("no such route or camera; the routes are\n{}", route_list)};
  }

 private:
  const Daemon& daemon_;
  const Config config_;
  Gate gate_;
  Snapshots snapshots_;
};

}  // namespace

Routes make_routes(const Daemon& daemon, const Config& config) {
  const auto router = std::make_shared<Router>(daemon, config);
  return [router](const Request& request) { return router->answer(request); };
}

}  // namespace cutwater::daemon
