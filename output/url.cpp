#include "output/url.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <glib.h>

#include "core/base/owned.hpp"
#include "core/settings/text.hpp"

namespace cutwater::output {
namespace {

constexpr std::string_view how_to_escape =
    "in a user name, password or query, write @ as %40, / as %2F, # as %23, ? as %3F, % as %25 and "
    "a "
    "space as %20";

std::optional<std::string> optional_text(const char* text) {
  return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

/// An unescaped password can end the authority early, and part of it would be taken for the host.
bool is_ambiguous(std::string_view after_scheme) {
  const std::size_t at = after_scheme.find('@');
  if (at == std::string_view::npos) return false;
  return at != after_scheme.rfind('@') || at > after_scheme.find_first_of("/?#");
}

}  // namespace

ServerUrl read_server_url(const std::string& url, const std::vector<std::string_view>& schemes,
                          const Setting& where) {
  const Owned<char, g_free> written(g_uri_parse_scheme(url.c_str()));
  const std::string scheme = lower_case(optional_text(written.get()).value_or(""));
  const std::size_t separator = url.find("://");
  if (separator == std::string::npos || std::ranges::count(schemes, scheme) == 0) {
    where.fail(fmt::format("must start with {}://", fmt::join(schemes, ":// or ")));
  }
  if (is_ambiguous(std::string_view(url).substr(separator + 3))) {
    where.fail(fmt::format("has an @ that hides where the host starts; {}", how_to_escape));
  }
  constexpr auto flags = static_cast<GUriFlags>(
      G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY);
  const Owned<GUri, g_uri_unref> uri(g_uri_parse(url.c_str(), flags, nullptr));
  if (!uri) where.fail(fmt::format("is not a valid URL; {}", how_to_escape));

  ServerUrl parts{.scheme = scheme,
                  .user = optional_text(g_uri_get_user(uri.get())),
                  .password = optional_text(g_uri_get_password(uri.get())),
                  .host = optional_text(g_uri_get_host(uri.get())).value_or("")};
  if (parts.host.empty()) where.fail("names no host");
  if (const int port = g_uri_get_port(uri.get()); port > 0) parts.port = port;
  return parts;
}

std::optional<std::string> take_parameter(std::string& url, const std::string& key) {
  const std::size_t before = std::min(url.find('?' + key + '='), url.find('&' + key + '='));
  if (before == std::string::npos) return std::nullopt;
  const std::size_t start = before + key.size() + 2;
  const std::string value = url.substr(start, url.find('&', start) - start);
  url.erase(before + 1, key.size() + value.size() + 2);
  const Owned<char, g_free> decoded(g_uri_unescape_string(value.c_str(), nullptr));
  return optional_text(decoded.get()).value_or(value);
}

}  // namespace cutwater::output
