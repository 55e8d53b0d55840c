#include "daemon/http/gate.hpp"

#include <algorithm>

#include <openssl/crypto.h>

#include "core/settings/text.hpp"
#include "daemon/http/server.hpp"

namespace cutwater::daemon {
namespace {

bool same_secret(const std::string& a, const std::string& b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

Gate::Gate(std::vector<std::string> hosts, const std::optional<Login>& login)
    : hosts_(std::move(hosts)) {
  hosts_.emplace_back("localhost");
  if (login) authorization_ = basic_authorization(login->user, login->password);
}

std::optional<Response> Gate::refusal(const Request& request) const {
  if (authorization_) {
    if (same_secret(request.authorization, *authorization_)) return std::nullopt;
    return Response{
        .status = 401,
        .body = "a user and password are required\n",
        .headers = {{"WWW-Authenticate", R"(Basic realm="cutwater", charset="UTF-8")"}}};
  }
  // A web site can point its own name at this address, and then read pictures through a browser.
  if (request.path == "/metrics" || knows_host(request.host)) return std::nullopt;
  return Response{403, "unknown host name: use an IP address, or add the name to http.hosts\n"};
}

bool Gate::knows_host(const std::string& header) const {
  const std::string host =
      lower_case(header.starts_with('[') ? header.substr(1, header.find(']') - 1)
                                         : header.substr(0, header.find(':')));
  return is_ip_address(host) || std::ranges::find(hosts_, host) != hosts_.end();
}

}  // namespace cutwater::daemon
