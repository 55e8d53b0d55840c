#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

namespace cutwater::daemon {

/// What the routes need of a request.
struct Request {
  /// Empty if it was not sent. `name` is in lower case.
  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  std::optional<std::string> parameter(const std::string& name) const {
    const auto found = query.find(name);
    return found == query.end() ? std::nullopt : std::optional(found->second);
  }

  /// The name or address by which the client knows this machine, without port or brackets.
  std::string host() const {
    const std::string both = header("host");
    return both.starts_with('[') ? both.substr(1, both.find(']') - 1)
                                 : both.substr(0, both.find(':'));
  }

  std::string method;
  std::string path;
  std::multimap<std::string, std::string> query;
  std::map<std::string, std::string> headers;
  std::string client_address;
  std::stop_token abandoned;  ///< Set once the server has cut the connection.
};

struct Response {
  /// Returns the next part of an endless body, or none to end it. With nothing to send it returns
  /// an empty part after about a second, so that a client who has left is noticed.
  using Stream = std::function<std::optional<std::string>()>;

  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
  Stream stream;  ///< If set, it follows `body`.
};

/// A refusal for which the client may try again.
inline Response unavailable(const std::string& why) {
  return {.status = 503, .body = why + '\n', .headers = {{"Retry-After", "1"}}};
}

/// Called on several threads at once.
using Routes = std::function<Response(const Request&)>;

}  // namespace cutwater::daemon
