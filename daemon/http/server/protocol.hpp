#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/http/message.hpp"

/// HTTP/1.1 messages, read and written by Boost.Beast.
namespace cutwater::daemon {

/// A request whose head has been read, or refused.
struct ParsedRequest {
  HttpRequest request;
  /// Set if the request is malformed or too large.
  std::optional<HttpResponse> refusal;
  bool is_http_1_1 = true;
  /// Whether another request may follow. Bodies are never read, so none can follow a body.
  bool keeps_alive = false;
};

/// Reads the head of one request as it arrives, within the limits on its size.
class RequestParser {
 public:
  RequestParser();
  ~RequestParser();

  /// Removes from `input` the bytes that it has used. Returns none while it needs more.
  std::optional<ParsedRequest> parse(std::string& input);
  bool has_begun() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

/// Whether the response's stream is sent with chunked transfer coding.
bool is_chunked(const HttpResponse& response, const ParsedRequest& parsed);

/// The status line and headers, with the blank line after them.
std::string format_head(const HttpResponse& response, const ParsedRequest& parsed);

}  // namespace cutwater::daemon
