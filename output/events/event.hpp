#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/time.hpp"
#include "core/picture/geometry.hpp"

namespace cutwater::output {

struct Event {
  enum class Type { motion_start, motion_end, scene_change, camera_up, camera_down };

  struct Motion {
    std::string id;  ///< Shared by a start and its end.
    std::string zone;
    double area = 0;  ///< At the start, the present share of the zone; at the end, the largest.
    Box box;          ///< At the start, around the foreground; at the end, around all it has been.
  };

  WallClock::time_point time;
  std::string camera;
  Type type = Type::camera_up;
  std::optional<Motion> motion;
};

std::string_view to_string(Event::Type type);

/// One JSON object on one line, without a line end.
std::string to_json(const Event& event);

}  // namespace cutwater::output
