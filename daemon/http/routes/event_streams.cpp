#include "daemon/http/routes/event_streams.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/settings/text.hpp"

namespace cutwater::daemon {
namespace {

using namespace std::chrono_literals;

/// Keeps proxies from closing a quiet stream, and finds clients that have vanished.
constexpr Duration heartbeat_interval = 15s;
constexpr std::string_view heartbeat = ":\n\n";

/// Formats the events that one client has not yet been sent.
class EventCursor {
 public:
  EventCursor(const EventLog& log, const HttpRequest& request, int recent)
      : log_(log),
        camera_(request.parameter("camera")),
        subscription_(log.subscribe(request.wake)) {
    position_ = log.latest();
    const std::string seen = request.header("last-event-id");
    if (std::uint64_t number = 0;
        std::from_chars(seen.data(), seen.data() + seen.size(), number).ec == std::errc{}) {
      position_ = std::min(position_, number);
    } else if (recent > 0) {
      go_back(recent);
    }
  }

  std::string next() {
    std::string text;
    for (const EventLog::LoggedEvent& entry : log_.after(position_)) {
      position_ = entry.number;
      if (wants(entry)) text += fmt::format("id: {}\ndata: {}\n\n", entry.number, entry.json);
    }
    if (text.empty() && Clock::now() - last_sent_ > heartbeat_interval) text = heartbeat;
    if (!text.empty()) last_sent_ = Clock::now();
    return text;
  }

 private:
  bool wants(const EventLog::LoggedEvent& entry) const {
    return !camera_ || entry.camera == *camera_;
  }

  void go_back(int count) {
    const auto entries = log_.after(0);
    for (auto entry = entries.rbegin(); entry != entries.rend() && count > 0; ++entry) {
      position_ = entry->number - 1;
      if (wants(*entry)) --count;
    }
  }

  const EventLog& log_;
  std::optional<std::string> camera_;
  Notifier::Subscription subscription_;
  std::uint64_t position_;
  Clock::time_point last_sent_ = Clock::now();
};

}  // namespace

HttpResponse EventStreams::answer(const HttpRequest& request) {
  const auto recent =
      parse_integer(request.parameter("recent").value_or("0"), 0, EventLog::capacity);
  if (!recent) return {400, fmt::format("recent must be from 0 to {}\n", EventLog::capacity)};
  auto permit = streams_.try_acquire();
  if (!permit) return unavailable("too many event streams at once");
  return {.body = std::string(heartbeat),
          .content_type = "text/event-stream",
          .stream = [cursor = EventCursor(log_, request, *recent),
                     permit = std::move(permit)]() mutable { return cursor.next(); }};
}

}  // namespace cutwater::daemon
