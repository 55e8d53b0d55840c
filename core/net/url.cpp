#include "core/net/url.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <glib.h>

#include "core/base/error.hpp"
#include "core/base/glib.hpp"
#include "core/net/endpoint.hpp"
#include "core/settings/setting.hpp"
#include "core/settings/text.hpp"

namespace cutwater {
namespace {

constexpr auto npos = std::string_view::npos;
/// libavformat cuts an RTMP user or password off after this many bytes.
constexpr std::size_t longest_rtmp_login = 49;

/// Where the host starts in `rest`, the text after `://`. A pasted password can hold `@` and `/`,
/// and a path can hold `@`, so every `@` is a candidate, and exactly one reading must be possible.
std::size_t find_host(std::string_view rest, const std::string& scheme) {
  std::vector<std::size_t> starts{0};
  for (auto at = rest.find('@'); at != npos; at = rest.find('@', at + 1)) {
    const std::string_view user = rest.substr(0, std::min(at, rest.find(':')));
    if (user.find_first_of("/?[") == npos) starts.push_back(at + 1);
  }
  const std::size_t last = starts.back();
  std::erase_if(starts, [&](std::size_t start) {
    return !matches(R"(^([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?([/?]|$))", rest.substr(start));
  });
  if (starts.empty()) {
    throw UsageError(fmt::format(
        "the URL has no valid host and port; write {}://[user:password@]host[:port]/path", scheme));
  }
  // The last candidate may be a mistyped host. An earlier one is then part of the password.
  if (starts.front() != last) {
    throw UsageError(
        "cannot tell where the URL's password ends; write @ as %40 in the password and the path, "
        "and / as %2F and ? as %3F in the password");
  }
  return last;
}

void parse_login(std::string_view login, Url& url) {
  const auto colon = login.find(':');
  const std::string_view written = colon == npos ? "" : login.substr(colon + 1);
  url.user = percent_decoded(login.substr(0, colon));
  url.password = percent_decoded(written);
  url.password_was_decoded = url.password != written;
}

void parse_server(std::string_view server, Url& url) {
  const bool bracketed = server.starts_with('[');
  const auto colon = server.find(':', bracketed ? server.find(']') : 0);
  url.host = bracketed ? server.substr(1, server.find(']') - 1) : server.substr(0, colon);
  if (colon == npos) return;
  url.port = parse_integer(server.substr(colon + 1), 1, 65535);
  if (!url.port) throw UsageError("the URL's port must be from 1 to 65535");
}

}  // namespace

Url Url::parse(std::string_view text, const std::vector<std::string_view>& schemes) {
  const std::string expected =
      fmt::format("the URL must start with {}://", fmt::join(schemes, ":// or "));
  if (!has_scheme(text)) throw UsageError(expected);
  std::string trimmed(text);
  const std::string_view whole = g_strstrip(trimmed.data());
  const auto separator = whole.find("://");
  Url url{.scheme = lower_case(whole.substr(0, separator))};
  if (std::ranges::find(schemes, url.scheme) == schemes.end()) {
    throw UsageError(fmt::format("{}, not {}", expected, url.scheme));
  }
  const std::string_view rest = whole.substr(separator + 3);
  const std::size_t host = find_host(rest, url.scheme);
  const std::size_t path = std::min(rest.find_first_of("/?", host), rest.size());
  if (host > 0) parse_login(rest.substr(0, host - 1), url);
  parse_server(rest.substr(host, path - host), url);
  url.path = rest.substr(path);
  check_login(url.location(), url.user, url.password);
  return url;
}

Url Url::read(std::string_view text, const std::vector<std::string_view>& schemes,
              const Setting& where) {
  try {
    return parse(text, schemes);
  } catch (const UsageError& error) {
    where.fail(error.what());
  }
}

std::string Url::server() const {
  if (port) return endpoint(host, *port);
  return is_ipv6(host) ? '[' + host + ']' : host;
}

std::string Url::location() const { return fmt::format("{}://{}{}", scheme, server(), path); }

std::optional<std::string> Url::take_parameter(const std::string& key) {
  const std::size_t before = std::min(path.find('?' + key + '='), path.find('&' + key + '='));
  if (before == npos) return std::nullopt;
  const std::size_t start = before + key.size() + 2;
  const std::string value = path.substr(start, path.find('&', start) - start);
  path.erase(before + 1, key.size() + value.size() + 2);
  return percent_decoded(value);
}

bool matches(const char* pattern, std::string_view text) {
  return g_regex_match_simple(pattern, std::string(text).c_str(),
                              GRegexCompileFlags(G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY), {});
}

bool has_scheme(std::string_view text) {
  return matches(R"(^\s*[A-Za-z][A-Za-z0-9+.-]*://)", text);
}

std::string percent_encoded(const std::string& text) {
  return GlibText(g_uri_escape_string(text.c_str(), nullptr, FALSE)).get();
}

std::string percent_decoded(std::string_view text) {
  const GlibText plain(g_uri_unescape_segment(text.begin(), text.end(), nullptr));
  return plain ? plain.get() : std::string(text);
}

void check_login(std::string_view location, std::string_view user, std::string_view password) {
  // libavformat's RTMP decodes no escapes, and would look for the host in such a password.
  if (location.starts_with("rtmp") &&
      (user.find_first_of("/?#:") != npos || password.find_first_of("/?#") != npos ||
       std::max(user.size(), password.size()) > longest_rtmp_login)) {
    throw UsageError(
        fmt::format("an RTMP user or password cannot hold /, ? or #, nor more than {} bytes; "
                    "change it on the server",
                    longest_rtmp_login));
  }
  if (location.starts_with("srt:") && !password.empty() &&
      (password.size() < 10 || password.size() > 79)) {
    throw UsageError("an SRT passphrase has 10 to 79 characters");
  }
}

std::string with_login(std::string location, const std::string& user, const std::string& password) {
  if (user.empty() || location.starts_with("srt:")) return location;
  const std::string login =
      location.starts_with("rtmp")
          ? fmt::format("{}:{}@", user, password)
          : fmt::format("{}:{}@", percent_encoded(user), percent_encoded(password));
  return location.insert(location.find("://") + 3, login);
}

}  // namespace cutwater
