#include "daemon/http/gate.hpp"

#include <algorithm>

#include "core/base/time.hpp"
#include "core/settings/text.hpp"

namespace cutwater::daemon {
namespace {

/// Whether a browser says that another site's page made the request. Following a link is allowed,
/// since that page sees nothing of the answer.
bool is_from_another_site(const Request& request) {
  const std::string site = request.header("sec-fetch-site");
  if (site == "same-origin") return false;
  if (const std::string origin = lower_case(request.header("origin")); !origin.empty()) {
    const std::string host = lower_case(request.header("host"));
    return origin != "http://" + host && origin != "https://" + host;
  }
  const bool is_link = request.method == "GET" && request.header("sec-fetch-dest") == "document";
  return !site.empty() && site != "none" && !is_link;
}

/// A web site can point its own name at this address, and so pass for the same origin. A client
/// that gives no name is not a browser.
bool knows_host(const Request& request, const HttpSettings& http) {
  const std::string host = lower_case(request.host());
  return host.empty() || is_ip_address(host) || host == "localhost" ||
         std::ranges::find(http.hosts, host) != http.hosts.end();
}

enum class Verdict { pass, unknown_host, no_login, wrong_login };

Verdict judge(const Request& request, const Config& config) {
  if (!config.login) {
    return knows_host(request, config.http) ? Verdict::pass : Verdict::unknown_host;
  }
  const std::string offered = request.header("authorization");
  if (offered.empty()) return Verdict::no_login;
  const bool is_scraper = request.path == "/metrics" && config.metrics_login &&
                          config.metrics_login->is_offered_by(offered);
  return is_scraper || config.login->is_offered_by(offered) ? Verdict::pass : Verdict::wrong_login;
}

}  // namespace

std::optional<Response> Gate::refusal(const Request& request, const Config& config) {
  // First, so that such a page can neither try passwords nor make the browser ask for one.
  if (is_from_another_site(request)) return Response{403, "other web sites may not use this\n"};

  const Verdict verdict = judge(request, config);
  const bool wrong = verdict == Verdict::wrong_login;
  if (wrong) {
    refused_.write(log::Level::warning, fmt::format("HTTP: wrong user name or password from {}",
                                                    request.client_address));
  }
  if (request.headers.contains("authorization") &&
      !sleep_until(throttle_.answer_at(request.client_address, !wrong), request.abandoned)) {
    return unavailable("too many connections");
  }
  if (verdict == Verdict::pass) return std::nullopt;
  if (verdict == Verdict::unknown_host) {
    constexpr std::string_view why =
        "unknown host name: use an IP address, or add the name to http.hosts";
    // Prometheus shows only the status.
    refused_.write(log::Level::warning,
                   fmt::format("HTTP: refused {}: {}", request.client_address, why));
    return Response{403, fmt::format("{}\n", why)};
  }
  return Response{.status = 401,
                  .body = "a user and password are required\n",
                  .headers = {{"WWW-Authenticate", R"(Basic realm="cutwater", charset="UTF-8")"}}};
}

bool Gate::still_admits(const Request& request, const Config& config) {
  return judge(request, config) == Verdict::pass;
}

}  // namespace cutwater::daemon
