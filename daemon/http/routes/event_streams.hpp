#pragma once

#include "daemon/http/message.hpp"
#include "daemon/http/routes/concurrency_limit.hpp"
#include "daemon/http/routes/event_log.hpp"

namespace cutwater::daemon {

/// Answers `/api/events`. It must outlive its responses. Any thread may call it.
class EventStreams {
 public:
  explicit EventStreams(const EventLog& log) : log_(log) {}

  HttpResponse answer(const HttpRequest& request);

 private:
  const EventLog& log_;
  ConcurrencyLimit streams_{32};
};

}  // namespace cutwater::daemon
