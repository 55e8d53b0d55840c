#include "output/events/event.hpp"

#include <array>
#include <cmath>

#include <nlohmann/json.hpp>

#include "core/base/time.hpp"

namespace cutwater::output {
namespace {

/// Five decimals tell apart the columns of the widest picture.
double rounded(double share) { return std::round(share * 1e5) / 1e5; }

}  // namespace

std::string_view to_string(Event::Type type) {
  constexpr std::array<std::string_view, 5> names{"motion_start", "motion_end", "scene_change",
                                                  "camera_up", "camera_down"};
  return names.at(static_cast<std::size_t>(type));
}

std::string to_json(const Event& event) {
  nlohmann::ordered_json json;
  json["time"] = format_utc(event.time, "%Y-%m-%dT%H:%M:%S");
  json["camera"] = event.camera;
  json["type"] = to_string(event.type);
  if (event.motion) {
    const auto& [id, zone, area, box] = *event.motion;
    json["id"] = id;
    json["zone"] = zone;
    json["area"] = rounded(area);
    json["box"] = {rounded(box.x0), rounded(box.y0), rounded(box.x1), rounded(box.y1)};
  }
  return json.dump();
}

}  // namespace cutwater::output
