#include "output/events/event.hpp"

#include <array>

#include <fmt/core.h>

namespace cutwater::output {
namespace {

/// A clip also shows how the motion came about.
constexpr std::chrono::seconds clip_lead{3};

}  // namespace

std::string_view to_string(Event::Type type) {
  constexpr std::array<std::string_view, 5> names{"motion_start", "motion_end", "scene_change",
                                                  "camera_up", "camera_down"};
  return names.at(static_cast<std::size_t>(type));
}

// No text here needs escaping: the config allows only plain characters in names.
std::string to_json(const Event& event, TimeField field) {
  std::string json = '{' + json_time(field, event.time, event.stream_time);
  if (!event.camera.empty()) json += fmt::format(R"(,"camera":"{}")", event.camera);
  json += fmt::format(R"(,"type":"{}")", to_string(event.type));
  if (event.motion) {
    const auto& [id, zone, area, box, snapshot, clip] = *event.motion;
    json += fmt::format(R"(,"id":"{}","zone":"{}","area":{},"box":{})", id, zone, json_number(area),
                        json_box(box));
    if (!snapshot.empty()) json += fmt::format(R"(,"snapshot":"{}")", snapshot);
    if (!clip.empty()) json += fmt::format(R"(,"clip":"{}")", clip);
  }
  return json + '}';
}

std::string clip_path(std::string_view camera, WallClock::time_point start,
                      WallClock::time_point end) {
  return fmt::format("/api/cameras/{}/clip.mp4?from={}&to={}", camera,
                     format_time(start - clip_lead), format_time(end));
}

std::string format_time(WallClock::time_point time) {
  return format_utc(time, "%Y-%m-%dT%H:%M:%S");
}

std::string json_time(TimeField field, WallClock::time_point time, Duration offset) {
  return field == TimeField::time ? fmt::format(R"("time":"{}")", format_time(time))
                                  : R"("offset":)" + json_number(to_seconds(offset));
}

std::string json_number(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
  return text;
}

std::string json_box(const Box& box) {
  return fmt::format("[{},{},{},{}]", json_number(box.x0), json_number(box.y0), json_number(box.x1),
                     json_number(box.y1));
}

}  // namespace cutwater::output
