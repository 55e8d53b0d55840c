#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings/setting.hpp"

namespace cutwater::output {

/// The parts of a server's URL, percent-decoded.
struct ServerUrl {
  std::string scheme;  ///< In lower case.
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::string host;
  std::optional<int> port;
};

/// Fails `where` unless `url` has one of `schemes` and leaves no doubt which part is the host.
/// Messages never repeat the URL.
ServerUrl read_server_url(const std::string& url, const std::vector<std::string_view>& schemes,
                          const Setting& where);

/// Removes `key=value` from the URL's query, and returns the value, percent-decoded.
std::optional<std::string> take_parameter(std::string& url, const std::string& key);

}  // namespace cutwater::output
