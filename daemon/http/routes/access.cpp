#include "daemon/http/routes/access.hpp"

#include <algorithm>

#include "core/base/time.hpp"
#include "core/settings/text.hpp"
#include "daemon/http/routes/hls.hpp"

namespace cutwater::daemon {
namespace {

/// Whether a browser says that another site's page made the request. Following a link is allowed,
/// since that page sees nothing of the answer.
bool is_from_another_site(const HttpRequest& request) {
  const std::string site = request.header("sec-fetch-site");
  if (site == "same-origin") return false;
  if (const std::string origin = lower_case(request.header("origin")); !origin.empty()) {
    const std::string host = lower_case(request.header("host"));
    return origin != "http://" + host && origin != "https://" + host;
  }
  const bool is_link = request.method == "GET" && request.header("sec-fetch-dest") == "document";
  return !site.empty() && site != "none" && !is_link;
}

/// Stops DNS rebinding, in which a web site points its own name at this address to count as the
/// same origin. A client that sends no name is not a browser.
bool knows_host(const HttpRequest& request, const HttpSettings& http) {
  const std::string host = lower_case(request.host());
  return host.empty() || is_ip_address(host) || host == "localhost" ||
         std::ranges::find(http.hosts, host) != http.hosts.end();
}

bool is_private_and_unredacted(const std::string& path, const Config& config) {
  const auto matches_path = [&](const output::OutputSettings& output) {
    return output.unredacted && output.served_path == path;
  };
  return config.login && !config.streams.is_public(path) &&
         std::ranges::any_of(config.cameras, [&](const CameraSettings& camera) {
           return std::ranges::any_of(camera.outputs, matches_path);
         });
}

/// The site whose page asks for an `hls` output, if the config allows it. A browser sends no
/// `Origin` for a plain video element, but it does send the `Referer`.
std::optional<std::string> allowed_site(const HttpRequest& request, const Config& config) {
  // That page's scripts could otherwise read the original with the login that a browser remembers.
  const auto path = hls_path_of(request);
  if (!path || is_private_and_unredacted(std::string(*path), config)) return std::nullopt;
  const std::string origin = lower_case(request.header("origin"));
  const std::string referer = lower_case(request.header("referer"));
  for (const std::string& site : config.http.allow_origins) {
    if (origin.empty() ? referer.starts_with(site + '/') : origin == site) return site;
  }
  return std::nullopt;
}

/// Lets that site's page read the response, now or once it is ready.
HttpResponse shared_with(const std::string& site, HttpResponse response) {
  response.headers.insert({{"Access-Control-Allow-Origin", site},
                           {"Access-Control-Allow-Credentials", "true"},
                           {"Cross-Origin-Resource-Policy", "cross-origin"}});
  if (response.deferred) {
    response.deferred = [site, make = std::move(response.deferred)] {
      auto made = make();
      return made ? std::optional(shared_with(site, std::move(*made))) : made;
    };
  }
  return response;
}

/// A browser asks this before it lets a script send a login to another site.
HttpResponse answer_preflight() {
  return {.headers = {{"Access-Control-Allow-Headers", "Authorization, Range"},
                      {"Access-Control-Max-Age", "600"}}};
}

enum class AccessResult { allowed, public_stream, unknown_host, no_login, wrong_login };

AccessResult check_access(const HttpRequest& request, const Config& config) {
  if (!config.login) {
    return knows_host(request, config.http) ? AccessResult::allowed : AccessResult::unknown_host;
  }
  const std::string offered = request.header("authorization");
  const auto stream = hls_path_of(request);
  if (stream && config.streams.is_public(*stream)) return AccessResult::public_stream;
  if (offered.empty()) return AccessResult::no_login;
  const auto is_offered = [&](const Login& login) { return login.is_offered_by(offered); };
  if (stream && std::ranges::any_of(config.streams.logins_for(*stream), is_offered))
    return AccessResult::allowed;
  const bool is_scraper = request.path == "/metrics" && config.metrics_login &&
                          config.metrics_login->is_offered_by(offered);
  return is_scraper || config.login->is_offered_by(offered) ? AccessResult::allowed
                                                            : AccessResult::wrong_login;
}

constexpr std::string_view unknown_host =
    "unknown host name: use an IP address, or add the name to http.hosts";

HttpResponse refusal_for(AccessResult result) {
  if (result == AccessResult::unknown_host) return {403, fmt::format("{}\n", unknown_host)};
  return {.status = 401,
          .body = "a user and password are required\n",
          .headers = {{"WWW-Authenticate", R"(Basic realm="cutwater", charset="UTF-8")"}}};
}

}  // namespace

HttpResponse HttpAccess::guard(const HttpRequest& request, const Config& config,
                               HttpHandler route) {
  if (const auto site = allowed_site(request, config)) {
    return shared_with(*site, request.method == "OPTIONS"
                                  ? answer_preflight()
                                  : check_login(request, config, std::move(route)));
  }
  // Before the login, so that such a page can neither try passwords nor make the browser ask for
  // one.
  if (is_from_another_site(request)) return {403, "other web sites may not use this\n"};
  return check_login(request, config, std::move(route));
}

HttpResponse HttpAccess::check_login(const HttpRequest& request, const Config& config,
                                     HttpHandler route) {
  const AccessResult result = check_access(request, config);
  if (result == AccessResult::public_stream) return route(request);
  if (result == AccessResult::wrong_login) {
    refusals_.write(log::Level::warning, fmt::format("HTTP: wrong user name or password from {}",
                                                     request.client_address));
  } else if (result == AccessResult::unknown_host) {
    // Prometheus shows only the status.
    refusals_.write(log::Level::warning,
                    fmt::format("HTTP: refused {}: {}", request.client_address, unknown_host));
  }

  const auto due =
      request.headers.contains("authorization")
          ? throttle_.answer_at(request.client_address, result != AccessResult::wrong_login)
          : Clock::now();
  auto answer = [&request, result, due, route = std::move(route)]() -> std::optional<HttpResponse> {
    if (Clock::now() < due) return std::nullopt;
    return result == AccessResult::allowed ? route(request) : refusal_for(result);
  };
  if (auto response = answer()) return *response;
  return {.deferred = std::move(answer)};
}

bool HttpAccess::is_allowed(const HttpRequest& request, const Config& config) {
  const AccessResult result = check_access(request, config);
  return result == AccessResult::allowed || result == AccessResult::public_stream;
}

}  // namespace cutwater::daemon
