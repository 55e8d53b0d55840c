#pragma once

#include <memory>

#include "daemon/http/message.hpp"
#include "daemon/http/routes/concurrency_limit.hpp"
#include "daemon/http/routes/event_log.hpp"

namespace cutwater::daemon {

class Camera;

/// Answers the routes that give server-sent events. It must outlive its responses. Any thread may
/// call it.
class EventStreams {
 public:
  explicit EventStreams(const EventLog& log) : log_(log) {}

  HttpResponse events(const HttpRequest& request);
  HttpResponse objects(std::shared_ptr<Camera> camera, const HttpRequest& request);

 private:
  /// `messages` returns those that are new, or none to end the stream.
  HttpResponse stream_of(std::function<std::optional<std::string>()> messages);

  const EventLog& log_;
  ConcurrencyLimit streams_{32};
};

}  // namespace cutwater::daemon
