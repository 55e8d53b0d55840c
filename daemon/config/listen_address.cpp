#include "daemon/config/listen_address.hpp"

#include <arpa/inet.h>

#include "core/net/endpoint.hpp"
#include "core/settings/text.hpp"

namespace cutwater::daemon {

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(is_ipv6(host) ? AF_INET6 : AF_INET, host.c_str(), &address) == 1;
}

ListenAddress ListenAddress::read(const Setting& setting) {
  const std::string text = setting.text();
  const std::size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (host == "localhost") host = "127.0.0.1";

  const auto port = parse_integer(text.substr(colon + 1), 0, 65535);
  if (!port || !is_ip_address(host) || bracketed != is_ipv6(host)) {
    setting.expected("an IP address and a port, as in 127.0.0.1:9780, 0.0.0.0:9780 or '[::]:9780'");
  }
  return {host, *port};
}

bool ListenAddress::is_loopback() const { return host.starts_with("127.") || host == "::1"; }

std::string ListenAddress::to_string() const { return endpoint(host, port); }

}  // namespace cutwater::daemon
