#include "daemon/config/listeners.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/net/url.hpp"
#include "core/settings/text.hpp"
#include "daemon/config/auth.hpp"
#include "daemon/http/server/tls.hpp"

namespace cutwater::daemon {
namespace {

std::optional<Certificate> read_tls(const std::optional<Setting>& section) {
  const auto tls = section ? section->find("tls") : std::nullopt;
  if (!tls) return std::nullopt;
  tls->allow_keys({"cert_file", "key_file"});
  const auto chain = tls->require("cert_file").path();
  const auto key = tls->require("key_file").path();
  try {
    Certificate certificate{read_small_file(chain), read_small_file(key)};
    const TlsContext usable(certificate);
    return certificate;
  } catch (const std::runtime_error& error) {
    tls->fail(error.what());
  }
}

std::string read_host(const Setting& setting) {
  std::string host = lower_case(setting.text());
  if (!is_ip_address(host) &&
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
    setting.expected("a host name such as box.example, with no scheme, port or wildcard");
  }
  return host;
}

/// In the form that a browser sends: in lower case, and without a scheme's usual port.
std::string read_origin(const Setting& setting) {
  Url url = Url::read(setting.text(), {"http", "https"}, setting);
  if (!url.user.empty() || !(url.path.empty() || url.path == "/")) {
    setting.fail("must be a site's scheme and host alone, such as https://shop.example");
  }
  if (url.port == (url.scheme == "http" ? 80 : 443)) url.port.reset();
  return lower_case(url.scheme + "://" + url.server());
}

/// The address from the flag, else from the section, if either has one.
std::optional<ListenAddress> read_listen(const std::optional<Setting>& section,
                                         const std::optional<Setting>& flag, bool auth_written) {
  const auto written = section ? section->find("listen") : std::nullopt;
  std::optional<ListenAddress> address;
  for (const auto& setting : {written, flag}) {
    if (setting) address = ListenAddress::read(*setting);
  }
  if (address && !address->is_loopback() && !auth_written) {
    (flag ? flag : written)
        ->fail(fmt::format("other machines can reach {}, so the config needs `auth: {{user: NAME, "
                           "password_file: FILE}}`, or `auth: none` to let anyone in",
                           address->to_string()));
  }
  return address;
}

bool serves_rtsp(const CameraSettings& camera) {
  return std::ranges::any_of(camera.outputs, &output::OutputSettings::uses_rtsp_server);
}

}  // namespace

void read_listeners(const Setting& top, const Overrides& overrides, Config& config) {
  const auto auth = top.find("auth");
  if (auth) read_auth(*auth, config);

  const auto http = top.find("http");
  if (http) http->allow_keys({"listen", "hosts", "tls", "allow_origins"});
  config.http.listen =
      read_listen(http, overrides.http_listen, auth.has_value()).value_or(config.http.listen);
  config.http.tls = read_tls(http);
  if (const auto hosts = http ? http->find("hosts") : std::nullopt) {
    for (const Setting& host : hosts->items()) config.http.hosts.push_back(read_host(host));
  }
  if (const auto origins = http ? http->find("allow_origins") : std::nullopt) {
    for (const Setting& origin : origins->items())
      config.http.allow_origins.push_back(read_origin(origin));
  }

  const auto rtsp = top.find("rtsp");
  if (rtsp) rtsp->allow_keys({"listen", "tls"});
  config.rtsp = read_listen(rtsp, overrides.rtsp_listen, auth.has_value());
  config.rtsp_tls = read_tls(rtsp);
  if (!config.rtsp && std::ranges::any_of(config.cameras, serves_rtsp)) {
    const output::RtspServerSettings standard;
    config.rtsp = {standard.host, standard.port};
  }
}

}  // namespace cutwater::daemon
