#include "ingest/address.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include <glib.h>

#include "core/base/error.hpp"
#include "core/net/url.hpp"
#include "core/settings/text.hpp"

namespace cutwater::ingest {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view hidden = "***";

Address from_url(std::string_view text) {
  const Url url = Url::parse(text, {"rtsp", "rtsps", "http", "https", "srt", "rtmp", "rtmps"});
  return {.kind = url.scheme.starts_with("rtsp") ? Address::Kind::rtsp : Address::Kind::network,
          .location = url.location(),
          .user = url.user,
          .password = url.password,
          .password_was_decoded = url.password_was_decoded};
}

/// Where the path or the query of a URL without a login starts.
std::size_t origin_size(std::string_view url) {
  return std::min(url.find_first_of("/?", url.find("://") + 3), url.size());
}

/// A library may quote a URL that it made from the source's, such as that of an HLS segment.
std::string with_urls_cut_short(std::string message) {
  for (auto at = message.find("://"); at != npos; at = message.find("://", at + 1)) {
    std::size_t end = std::min(message.find(' ', at), message.size());
    if (at + 3 < end) end = message.find_last_not_of("'\");", end - 1) + 1;
    std::string rest = message.substr(at + 3, end - at - 3);
    rest.erase(std::min(rest.find_first_of("/?"), rest.size()));
    message.replace(at + 3, end - at - 3, rest.substr(rest.rfind('@') + 1));
  }
  return message;
}

/// A short secret is hidden only as a whole word. Blanks inside other words would let one guess it.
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
  if (matches(R"(^(?i)\s*file://)", text)) {
    std::string path(text.substr(text.find("://") + 3));
    return {.location = percent_decoded(g_strchomp(path.data()))};
  }
  if (has_scheme(text)) return from_url(text);
  // A mistyped URL must not pass as a file, because messages would show its password.
  if (matches(R"(^(?i)((rtsps?|https?|rtmps?|srt)(:|//)|[^/]+:.*@))", text)) {
    throw UsageError("a URL must start with its scheme and ://, as in rtsp://; a file, with ./");
  }
  const bool device = text.starts_with("/dev/video") || text.starts_with("/dev/v4l/");
  return {.kind = device ? Kind::device : Kind::file, .location = std::string(text)};
}

std::string Address::shown() const {
  return is_url() ? location.substr(0, origin_size(location)) : location;
}

std::string Address::scrubbed(std::string message) const {
  if (!is_url()) return message;
  // Any part of the path or the query may be a secret, and a server may repeat one alone.
  const std::string path = location.substr(origin_size(location));
  std::vector<std::string> secrets{password, percent_encoded(password)};
  for (std::size_t at = 0, end = 0; at < path.size(); at = end + 1) {
    end = std::min(path.find_first_of("/?&;=", at), path.size());
    secrets.push_back(path.substr(at, end - at));
    secrets.push_back(percent_decoded(secrets.back()));
  }
  // One may be part of another.
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  message = with_urls_cut_short(replace_all(std::move(message), with_credentials(), shown()));
  for (const std::string& secret : secrets) message = hiding(message, secret);
  return message;
}

std::string Address::with_credentials() const { return with_login(location, user, password); }

void Address::check_credentials() const { check_login(location, user, password); }

bool Address::operator==(const Address& other) const {
  return std::tie(kind, location, user, password) ==
         std::tie(other.kind, other.location, other.user, other.password);
}

}  // namespace cutwater::ingest
