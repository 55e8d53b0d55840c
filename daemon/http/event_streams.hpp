#pragma once

#include "daemon/http/event_log.hpp"
#include "daemon/http/message.hpp"
#include "daemon/http/places.hpp"

namespace cutwater::daemon {

/// Answers `/api/events`. It must outlive its answers. Any thread may call it.
class EventStreams {
 public:
  explicit EventStreams(const EventLog& log) : log_(log) {}

  Response answer(const Request& request);

 private:
  const EventLog& log_;
  Places places_{32};
};

}  // namespace cutwater::daemon
