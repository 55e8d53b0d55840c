#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cutwater::daemon {

class ThreadPool;

/// What the routes need of a request. The server keeps it until its response has been sent.
struct HttpRequest {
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
  /// Asks the server to call `deferred` or `stream` again. Any thread may call it at any time,
  /// even after the client has left, and it never blocks.
  std::function<void()> wake;
};

/// Immutable bytes that any number of responses can send without a copy.
class HttpBody {
 public:
  HttpBody() = default;
  HttpBody(const char* text) : HttpBody(std::string(text)) {}
  HttpBody(std::string text) : HttpBody(std::make_shared<const std::string>(std::move(text))) {}
  HttpBody(const std::shared_ptr<const std::string>& text) : HttpBody(*text, text) {}
  /// `owner` keeps `bytes` alive, and is null if they are static.
  HttpBody(std::string_view bytes, std::shared_ptr<const void> owner)
      : bytes_(bytes), owner_(std::move(owner)) {}

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
};

/// A route waits by polling, which takes no thread. When `deferred` or `stream` has nothing yet,
/// the server calls it again after `HttpRequest::wake`, or else after a second. Calls for one
/// response never overlap.
struct HttpResponse {
  /// Returns the real response, or none if it is not ready.
  using Deferred = std::function<std::optional<HttpResponse>()>;
  /// Returns the next part of the body, an empty part if there is nothing yet, or none at the end.
  /// It is called only when the part before has been sent. If it throws, the connection is closed
  /// so that the client can tell that the body is incomplete.
  using Stream = std::function<std::optional<HttpBody>()>;

  int status = 200;
  HttpBody body;
  std::string content_type = "text/plain; charset=utf-8";
  /// These replace the server's default headers of the same name.
  std::map<std::string, std::string> headers;
  Stream stream;      ///< If set, its parts follow `body`.
  Deferred deferred;  ///< If set, only the members below count.
  /// Where `deferred` and `stream` are called. It must outlive the server. If it is null they run
  /// on the server's own thread, and must not block.
  ThreadPool* pool = nullptr;
  /// From now on, the connection counts against the limit on video viewers instead of
  /// the far lower limit on other clients.
  bool for_viewer = false;
};

/// A refusal after which the client may try again.
inline HttpResponse unavailable(const std::string& why) {
  return {.status = 503, .body = why + '\n', .headers = {{"Retry-After", "1"}}};
}

/// The response that `make` returns on one of the pool's threads, where it may block.
inline HttpResponse run_on(ThreadPool& pool, HttpResponse::Deferred make) {
  return {.deferred = std::move(make), .pool = &pool};
}

/// It runs on the server's one thread, and must not block. A UsageError that it throws is answered
/// with 400, and any other exception with 500.
using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

}  // namespace cutwater::daemon
