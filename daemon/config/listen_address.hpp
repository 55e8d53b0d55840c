#pragma once

#include <string>

#include "core/settings/setting.hpp"

namespace cutwater::daemon {

/// `HOST:PORT`, where HOST is an IP address or `localhost`. Port 0 takes any free one.
struct ListenAddress {
  std::string host;  ///< Numeric, and without brackets.
  int port = 0;

  static ListenAddress read(const Setting& setting);
  bool is_loopback() const;
  /// Whether it stands for every address of this machine.
  bool is_any() const { return host == "0.0.0.0" || host == "::"; }
  std::string to_string() const;
  bool operator==(const ListenAddress&) const = default;
};

/// Whether `host` is a numeric IPv4 address, or an IPv6 one without brackets.
bool is_ip_address(const std::string& host);

}  // namespace cutwater::daemon
