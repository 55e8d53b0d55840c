#include "daemon/http/exchange.hpp"

#include <limits>
#include <sstream>

#include <fmt/core.h>
#include <httplib.h>

#include "core/settings/text.hpp"

namespace cutwater::daemon {
namespace {

/// Some clients cannot POST without a body, such as `{}`.
constexpr int max_ignored_body = 4096;

httplib::Headers standing_headers() {
  return {{"Accept-Ranges", "none"},
          {"Cache-Control", "no-store"},
          {"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
           "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
           "require-trusted-types-for 'script'"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"}};
}

/// cpp-httplib reads and writes the messages, but gets no socket. Its own have no deadline for a
/// whole request, and fail once the process has 1,024 files open.
class Strings final : public httplib::Stream {
 public:
  Strings(std::string_view input, std::string& output) : input_(input), output_(output) {}

  ssize_t read(char* bytes, std::size_t size) override {
    const std::size_t count = input_.copy(bytes, size);
    input_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, std::size_t size) override {
    output_.append(bytes, size);
    return static_cast<ssize_t>(size);
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }

 private:
  std::string_view input_;
  std::string& output_;
};

struct Codec final : httplib::Server {
  using Server::process_request;
};

/// Every answer is made afresh, so parts of two would not fit together. The library would also read
/// the header with a regular expression, whose recursion can overflow the stack.
std::string without_range(std::string_view head) {
  std::string kept;
  std::istringstream lines{std::string(head)};
  for (std::string line; std::getline(lines, line);) {
    if (!lower_case(line).starts_with("range")) kept += line + '\n';
  }
  return kept;
}

Request ours(const httplib::Request& theirs) {
  Request request{theirs.method, theirs.path, theirs.params};
  for (const auto& [name, value] : theirs.headers) request.headers.emplace(lower_case(name), value);
  return request;
}

/// None for a length that is unknown or more than will be ignored.
std::optional<int> body_length(const Request& request) {
  if (request.headers.contains("transfer-encoding")) return std::nullopt;
  if (!request.headers.contains("content-length")) return 0;
  return parse_integer(request.header("content-length"), 0, max_ignored_body);
}

Response answer(const Request& request, const std::function<Response(Request)>& route) {
  if (!body_length(request)) return {413, "no route takes a body\n"};
  try {
    return route(request);
  } catch (const std::exception& error) {
    return {500, std::string(error.what()) + '\n'};
  }
}

std::string as_chunk(const std::string& part) {
  return part.empty() ? part : fmt::format("{:x}\r\n{}\r\n", part.size(), part);
}

/// Python's `requests`, for one, would otherwise sit on an event until its buffer is full. Pictures
/// are left as they are, since simple MJPEG readers know nothing of chunks.
void send_events_in_chunks(Response& response) {
  if (response.content_type != "text/event-stream") return;
  response.headers.emplace("Transfer-Encoding", "chunked");
  response.body = as_chunk(response.body);
  response.stream = [stream = std::move(response.stream)] {
    auto part = stream();
    if (part) part = as_chunk(*part);
    return part;
  };
}

void fill(httplib::Response& theirs, Response& response) {
  theirs.status = response.status;
  for (const auto& [name, value] : response.headers) theirs.set_header(name, value);
  if (response.stream) {
    theirs.set_header("X-Accel-Buffering", "no");  // For nginx, which would hold the parts back.
    // This only keeps Content-Length out of the head.
    theirs.set_content_provider(response.content_type, [](auto, auto&) { return false; });
  } else {
    theirs.set_header("Content-Type", response.content_type);
    theirs.body = std::move(response.body);
  }
}

}  // namespace

Exchange Exchange::of(std::string_view head, const std::function<Response(Request)>& route) {
  Exchange exchange;
  Response response;
  const auto on_request = [&](httplib::Request& theirs) {
    const Request request = ours(theirs);
    response = answer(request, route);
    const bool is_modern = theirs.version == "HTTP/1.1";
    if (is_modern) send_events_in_chunks(response);
    if (request.method != "HEAD") exchange.stream = response.stream;
    exchange.keeps_alive = !response.stream && body_length(request) == 0 && is_modern &&
                           lower_case(request.header("connection")) != "close";
    // Without Accept-Encoding, for which the library picks Brotli's slowest level.
    theirs.headers = {{"Connection", exchange.keeps_alive ? "keep-alive" : "close"}};
  };

  Codec codec;
  codec.set_default_headers(standing_headers());
  codec.set_keep_alive_max_count(std::numeric_limits<int>::max());
  codec.set_pre_routing_handler([&](const httplib::Request&, httplib::Response& theirs) {
    fill(theirs, response);
    return Codec::HandlerResponse::Handled;
  });
  const std::string input = without_range(head);
  Strings strings(input, exchange.reply);
  bool closed = false;
  codec.process_request(strings, /*close_connection=*/false, closed, on_request);
  if (exchange.stream) exchange.reply += response.body;
  return exchange;
}

}  // namespace cutwater::daemon
