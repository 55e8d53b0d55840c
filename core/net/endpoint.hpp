#pragma once

#include <string>

#include <fmt/core.h>

namespace cutwater {

/// `host` is numeric, and without brackets.
inline bool is_ipv6(const std::string& host) { return host.find(':') != std::string::npos; }

/// `127.0.0.1:9780` or `[::]:9780`.
inline std::string endpoint(const std::string& host, int port) {
  return is_ipv6(host) ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

/// Where a client on this machine finds a server that listens on `host`.
inline std::string local_endpoint(const std::string& host, int port) {
  if (host == "0.0.0.0") return endpoint("127.0.0.1", port);
  return endpoint(host == "::" ? "::1" : host, port);
}

}  // namespace cutwater
