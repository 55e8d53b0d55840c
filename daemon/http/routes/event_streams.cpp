#include "daemon/http/routes/event_streams.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "daemon/http/routes/query.hpp"
#include "daemon/run/camera.hpp"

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
};

bool lists_objects(const Camera& camera) {
  return std::ranges::any_of(camera.settings()->stages, &StageProperties::lists_objects,
                             properties_of);
}

}  // namespace

HttpResponse EventStreams::events(const HttpRequest& request) {
  allow_parameters(request, {"camera", "recent"});
  const int recent = integer_parameter(request, "recent", 0, EventLog::capacity).value_or(0);
  return stream_of(
      [cursor = EventCursor(log_, request, recent)]() mutable { return cursor.next(); });
}

HttpResponse EventStreams::objects(std::shared_ptr<Camera> camera, const HttpRequest& request) {
  allow_parameters(request, {});
  if (!lists_objects(*camera)) throw UsageError("this camera has no objects stage");
  ObjectFeed& feed = camera->objects();
  return stream_of([&feed, camera = std::move(camera), subscription = feed.subscribe(request.wake),
                    position = feed.latest()]() mutable -> std::optional<std::string> {
    std::string text;
    for (const output::FrameObjects& objects : feed.after(position)) {
      position = objects.frame;
      text += fmt::format("data: {}\n\n", to_json(objects));
    }
    if (text.empty() && (camera->tap().closed() || !lists_objects(*camera))) return std::nullopt;
    return text;
  });
}

HttpResponse EventStreams::stream_of(std::function<std::optional<std::string>()> messages) {
  auto permit = streams_.try_acquire();
  if (!permit) return unavailable("too many event streams at once");
  auto next_part = [messages = std::move(messages), permit = std::move(permit),
                    last_sent = Clock::now()]() mutable -> std::optional<HttpBody> {
    auto text = messages();
    if (!text) return std::nullopt;
    if (text->empty() && Clock::now() - last_sent > heartbeat_interval) text = heartbeat;
    if (!text->empty()) last_sent = Clock::now();
    return std::move(*text);
  };
  return {.body = std::string(heartbeat),
          .content_type = "text/event-stream",
          .stream = std::move(next_part)};
}

}  // namespace cutwater::daemon
