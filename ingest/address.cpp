#include "ingest/address.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>
#include <vector>

#include <fmt/format.h>
#include <glib.h>

#include "core/base/error.hpp"
#include "core/base/owned.hpp"
#include "core/settings/text.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::string_view_literals;

constexpr auto npos = std::string_view::npos;
constexpr std::string_view hidden = "***";
constexpr std::size_t longest_rtmp_login = 49;
constexpr std::array schemes{"rtsp"sv, "rtsps"sv, "http"sv, "https"sv,
                             "srt"sv,  "rtmp"sv,  "rtmps"sv};

using GlibText = Owned<char, g_free>;

bool matches(const char* pattern, std::string_view text) {
  return g_regex_match_simple(pattern, std::string(text).c_str(),
                              GRegexCompileFlags(G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY), {});
}

bool starts_with_host(std::string_view text) {
  return matches(R"(^([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?([/?]|$))", text);
}

/// The places where the host may start in what follows `://`. A raw password can hold `@` and `/`,
/// and a path can hold `@`, so there may be several.
std::vector<std::size_t> possible_hosts(std::string_view rest) {
  std::vector<std::size_t> starts{0};
  for (auto at = rest.find('@'); at != npos; at = rest.find('@', at + 1)) {
    const std::string_view user = rest.substr(0, std::min(at, rest.find(':')));
    if (user.find_first_of("/?[") == npos) starts.push_back(at + 1);
  }
  return starts;
}

/// Text that is not valid percent-encoding was pasted raw.
std::string decoded(std::string_view text) {
  const GlibText plain(g_uri_unescape_segment(text.begin(), text.end(), nullptr));
  return plain ? plain.get() : std::string(text);
}

std::string encoded(const std::string& text) {
  return GlibText(g_uri_escape_string(text.c_str(), nullptr, FALSE)).get();
}

Address parse_url(const std::string& scheme, std::string_view rest) {
  if (std::ranges::find(schemes, scheme) == schemes.end()) {
    throw UsageError(fmt::format("a source's URL must start with one of {}, not {}",
                                 fmt::join(schemes, ", "), scheme));
  }
  std::vector<std::size_t> hosts = possible_hosts(rest);
  const std::size_t last = hosts.back();
  std::erase_if(hosts, [&](std::size_t start) { return !starts_with_host(rest.substr(start)); });
  if (hosts.empty()) {
    throw UsageError(fmt::format(
        "the URL has no valid host and port; write {}://[user:password@]host[:port]/path", scheme));
  }
  // Were the last one a mistyped host, the rest of the password would be taken for a path.
  if (hosts.front() != last) {
    throw UsageError(
        "cannot tell where the URL's password ends; give it as `password`, or write @ as %40 in "
        "the password and the path, and / as %2F in the password");
  }
  Address address{.kind = scheme.starts_with("rtsp") ? Address::Kind::rtsp : Address::Kind::network,
                  .location = fmt::format("{}://{}", scheme, rest.substr(hosts[0]))};
  if (hosts[0] > 0) {
    const std::string_view credentials = rest.substr(0, hosts[0] - 1);
    const auto colon = credentials.find(':');
    address.user = decoded(credentials.substr(0, colon));
    const std::string_view written = colon == npos ? "" : credentials.substr(colon + 1);
    address.password = decoded(written);
    address.password_was_decoded = address.password != written;
  }
  address.check_credentials();
  return address;
}

/// The parts of a URL that may be secret: its query, an RTMP stream key, and whatever follows
/// `password=` or the like in its path, where some cameras want it.
std::vector<std::string_view> secrets_in(std::string_view url) {
  std::vector<std::string_view> secrets;
  const auto query = url.find('?');
  const auto path_start = std::min({url.find('/', url.find("://") + 3), query, url.size()});
  const std::string_view path = url.substr(0, query).substr(path_start);
  const std::string lower = lower_case(path);
  const auto equals = lower.find('=', std::min({lower.find("pass"), lower.find("pwd"),
                                                lower.find("token"), lower.find("key")}));
  if (equals != npos) {
    secrets.push_back(path.substr(equals + 1));
  } else if (url.starts_with("rtmp") && std::ranges::count(path, '/') > 1) {
    secrets.push_back(path.substr(path.rfind('/') + 1));
  }
  if (query != npos) secrets.push_back(url.substr(query + 1));
  std::erase(secrets, "");
  return secrets;
}

/// A short secret is hidden only as a whole word: gaps in other words would give it away.
std::string hiding(std::string message, std::string_view secret) {
  if (secret.empty()) return message;
  const auto in_word = [&](std::size_t at) {
    return secret.size() < 6 && at < message.size() && g_ascii_isalnum(message[at]);
  };
  for (auto at = message.find(secret); at != npos; at = message.find(secret, at + 1)) {
    if (in_word(at - 1) || in_word(at + secret.size())) continue;
    message.replace(at, secret.size(), hidden);
    at += hidden.size() - 1;
  }
  return message;
}

}  // namespace

Address Address::parse(std::string_view text) {
  if (text.empty()) throw UsageError("the source is empty");
  if (text == "-") return {.kind = Kind::standard_input, .location = "-"};
  if (matches(R"(^\s*[A-Za-z][A-Za-z0-9+.-]*://)", text)) {
    std::string url(text);
    url = g_strstrip(url.data());
    const auto separator = url.find("://");
    const std::string scheme = lower_case(url.substr(0, separator));
    const std::string rest = url.substr(separator + 3);
    return scheme == "file" ? Address{.location = decoded(rest)} : parse_url(scheme, rest);
  }
  // Taken for a file, it would be quoted in messages, password and all.
  if (matches(R"(^(?i)((rtsps?|https?|rtmps?|srt)(:|//)|[^/]+:.*@))", text)) {
    throw UsageError("a URL must start with its scheme and ://, as in rtsp://; a file, with ./");
  }
  const bool device = text.starts_with("/dev/video") || text.starts_with("/dev/v4l/");
  return {.kind = device ? Kind::device : Kind::file, .location = std::string(text)};
}

std::string Address::shown() const {
  std::string text = location;
  if (!is_url()) return text;
  const std::vector<std::string_view> secrets = secrets_in(location);
  for (const std::string_view secret : secrets | std::views::reverse) {
    text.replace(secret.data() - location.data(), secret.size(), hidden);
  }
  return text;
}

std::string Address::scrubbed(std::string message) const {
  if (!is_url()) return message;
  const std::string escaped = encoded(password);
  std::vector<std::string_view> secrets = secrets_in(location);
  secrets.insert(secrets.end(), {escaped, password});
  // One may be part of another.
  std::ranges::sort(secrets, std::greater(), &std::string_view::size);
  for (const std::string_view secret : secrets) message = hiding(message, secret);
  return message;
}

std::string Address::with_credentials() const {
  if (user.empty() || location.starts_with("srt:")) return location;
  const std::string login = location.starts_with("rtmp")
                                ? fmt::format("{}:{}@", user, password)
                                : fmt::format("{}:{}@", encoded(user), encoded(password));
  return std::string(location).insert(location.find("://") + 3, login);
}

void Address::check_credentials() const {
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

bool Address::operator==(const Address& other) const {
  return std::tie(kind, location, user, password) ==
         std::tie(other.kind, other.location, other.user, other.password);
}

}  // namespace cutwater::ingest
