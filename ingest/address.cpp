#include "ingest/address.hpp"

#include <algorithm>
#include <ranges>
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
  if (matches(R"(^(?i)\s*file://)", text)) {
    std::string path(text.substr(text.find("://") + 3));
    return {.location = percent_decoded(g_strchomp(path.data()))};
  }
  if (has_scheme(text)) return from_url(text);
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
  const std::string escaped = percent_encoded(password);
  std::vector<std::string_view> secrets = secrets_in(location);
  secrets.insert(secrets.end(), {escaped, password});
  // One may be part of another.
  std::ranges::sort(secrets, std::greater(), &std::string_view::size);
  for (const std::string_view secret : secrets) message = hiding(message, secret);
  return message;
}

std::string Address::with_credentials() const { return with_login(location, user, password); }

void Address::check_credentials() const { check_login(location, user, password); }

bool Address::operator==(const Address& other) const {
  return std::tie(kind, location, user, password) ==
         std::tie(other.kind, other.location, other.user, other.password);
}

}  // namespace cutwater::ingest
