#include "daemon/http/event_streams.hpp"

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

/// One client's way through the log.
class Reader {
 public:
  Reader(const EventLog& log, const Request& request, int recent)
      : log_(log), camera_(request.parameter("camera")), stop_(request.abandoned) {
    place_ = log.latest();
    const std::string seen = request.header("last-event-id");
    if (std::uint64_t number = 0;
        std::from_chars(seen.data(), seen.data() + seen.size(), number).ec == std::errc{}) {
      place_ = std::min(place_, number);
    } else if (recent > 0) {
      go_back(recent);
    }
  }

  std::string next() {
    std::string text;
    for (const EventLog::Entry& entry : log_.after(place_, 1s, stop_)) {
      place_ = entry.number;
      if (wants(entry)) text += fmt::format("id: {}\ndata: {}\n\n", entry.number, entry.json);
    }
    if (text.empty() && Clock::now() - last_sent_ > heartbeat_interval) text = heartbeat;
    if (!text.empty()) last_sent_ = Clock::now();
    return text;
  }

 private:
  bool wants(const EventLog::Entry& entry) const { return !camera_ || entry.camera == *camera_; }

  void go_back(int count) {
    const auto entries = log_.after(0, 0s, stop_);
    for (auto entry = entries.rbegin(); entry != entries.rend() && count > 0; ++entry) {
      place_ = entry->number - 1;
      if (wants(*entry)) --count;
    }
  }

  const EventLog& log_;
  std::optional<std::string> camera_;
  std::stop_token stop_;
  std::uint64_t place_;
  Clock::time_point last_sent_ = Clock::now();
};

}  // namespace

Response EventStreams::answer(const Request& request) {
  const auto recent =
      parse_integer(request.parameter("recent").value_or("0"), 0, EventLog::capacity);
  if (!recent) return {400, fmt::format("recent must be from 0 to {}\n", EventLog::capacity)};
  auto place = places_.take();
  if (!place) return unavailable("too many event streams at once");
  return {.body = std::string(heartbeat),
          .content_type = "text/event-stream",
          .stream = [reader = Reader(log_, request, *recent), place = std::move(place)]() mutable {
            return reader.next();
          }};
}

}  // namespace cutwater::daemon
