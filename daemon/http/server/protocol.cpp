#include "daemon/http/server/protocol.hpp"

#include <sstream>

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/write.hpp>
#include <glib.h>

#include "core/base/owned.hpp"
#include "core/settings/text.hpp"

namespace cutwater::daemon {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t max_head_bytes = 32 << 10;
constexpr std::size_t max_line_bytes = 8 << 10;
/// Some clients cannot POST without a body, such as `{}`.
constexpr std::size_t max_ignored_body = 4096;

constexpr std::pair<const char*, const char*> default_headers[] = {
    {"Accept-Ranges", "none"},
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "media-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
     "frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"}};

ParsedRequest refused(int status, const char* why) {
  return {.refusal = HttpResponse{status, why}};
}

/// None if an escape is malformed, or stands for a zero byte.
std::optional<std::string> strictly_decoded(std::string_view text) {
  const Owned<char, g_free> decoded(g_uri_unescape_string(std::string(text).c_str(), nullptr));
  return decoded ? std::optional<std::string>(decoded.get()) : std::nullopt;
}

/// Removes and returns what comes before `separator`, and removes that too.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

/// A `+` stays as it is: no parameter has spaces, and people type it unescaped in time zones.
bool read_target(std::string_view target, HttpRequest& request) {
  const auto path = strictly_decoded(take_until(target, '?'));
  if (!path) return false;
  request.path = *path;
  while (!target.empty()) {
    std::string_view pair = take_until(target, '&');
    if (pair.empty()) continue;
    const auto name = strictly_decoded(take_until(pair, '='));
    const auto value = strictly_decoded(pair);
    if (!name || !value) return false;
    request.query.emplace(*name, *value);
  }
  return true;
}

ParsedRequest convert(const http::request_parser<http::empty_body>& parser) {
  const auto& message = parser.get();
  if (message.target().size() > max_line_bytes) return refused(414, "the URL is too long\n");
  ParsedRequest parsed{.request = {.method = std::string(message.method_string())},
                       .is_http_1_1 = message.version() == 11};
  if (!read_target(message.target(), parsed.request)) {
    return refused(400, "the URL has a % that starts no valid escape\n");
  }
  for (const auto& field : message) {
    if (field.name_string().size() + field.value().size() > max_line_bytes) {
      return refused(400, "a header is too long\n");
    }
    parsed.request.headers.emplace(lower_case(field.name_string()), field.value());
  }
  const std::uint64_t body = parser.content_length().value_or(0);
  if (body > max_ignored_body || parsed.request.headers.contains("transfer-encoding")) {
    return refused(413, "no route takes a body\n");
  }
  parsed.keeps_alive = parsed.is_http_1_1 && message.keep_alive() && body == 0;
  return parsed;
}

}  // namespace

struct RequestParser::State {
  http::request_parser<http::empty_body> parser;
  /// Beast's own limit applies to each call, and not to a head that comes line by line.
  std::size_t bytes_left = max_head_bytes;
};

RequestParser::RequestParser() : state_(std::make_unique<State>()) {
  state_->parser.header_limit(max_head_bytes);
  state_->parser.body_limit(std::numeric_limits<std::uint64_t>::max());
}

RequestParser::~RequestParser() = default;

bool RequestParser::has_begun() const { return state_->parser.got_some(); }

std::optional<ParsedRequest> RequestParser::parse(std::string& input) {
  if (input.empty()) return std::nullopt;
  auto& [parser, bytes_left] = *state_;
  const bool is_at_limit = input.size() >= bytes_left;
  boost::beast::error_code error;
  const std::size_t used = parser.put(boost::asio::buffer(input, bytes_left), error);
  input.erase(0, used);
  bytes_left -= used;

  if (!error) return convert(parser);
  if (error == http::error::need_more && !is_at_limit) return std::nullopt;
  if (error == http::error::need_more || error == http::error::header_limit) {
    return refused(431, "the headers are too large\n");
  }
  return refused(400, "this is not an HTTP/1.1 request\n");
}

// Chunks let a client tell a whole body from one that broke off, and keep Python's `requests` from
// holding back an event until its buffer is full. But simple MJPEG readers do not know them.
bool is_chunked(const HttpResponse& response, const ParsedRequest& parsed) {
  return response.stream && parsed.is_http_1_1 && !response.content_type.starts_with("multipart/");
}

std::string format_head(const HttpResponse& response, const ParsedRequest& parsed) {
  http::response_header<> head;
  head.result(response.status);
  for (const auto& [name, value] : default_headers) head.set(name, value);
  for (const auto& [name, value] : response.headers) head.set(name, value);
  head.set(http::field::content_type, response.content_type);
  head.set(http::field::connection, parsed.keeps_alive ? "keep-alive" : "close");
  if (is_chunked(response, parsed)) head.set(http::field::transfer_encoding, "chunked");
  if (response.stream) {
    head.set("X-Accel-Buffering", "no");  // For nginx, which would hold the parts back.
  } else if (head.result() != http::status::no_content) {
    head.set(http::field::content_length, std::to_string(response.body.bytes().size()));
  }
  std::ostringstream text;
  text << head;
  return std::move(text).str();
}

}  // namespace cutwater::daemon
