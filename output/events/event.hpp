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
    Box box;          ///< Around the foreground; at the end, the union of all its boxes.
    /// Paths on the HTTP server, at the end. Each is empty if there is none.
    std::string snapshot, clip;
  };

  WallClock::time_point time;
  std::string camera;
  Type type = Type::camera_up;
  std::optional<Motion> motion;
  Duration stream_time{};
};

/// A live camera's JSON has the `time` of day, and a file's has the `offset` into it.
enum class TimeField { time, offset };

std::string_view to_string(Event::Type type);

/// One JSON object on one line, without a line end.
std::string to_json(const Event& event, TimeField field = TimeField::time);

/// The path of the clip around a motion that lasted from `start` to `end`.
std::string clip_path(std::string_view camera, WallClock::time_point start,
                      WallClock::time_point end);

// The parts that events and objects have in common.

/// RFC 3339 in UTC, to the millisecond.
std::string format_time(WallClock::time_point time);
/// `"time":"..."` or `"offset":1.5`.
std::string json_time(TimeField field, WallClock::time_point time, Duration offset);
/// Rounded, without trailing zeros. Five decimals tell apart the columns of the widest picture.
std::string json_number(double value, int decimals = 5);
std::string json_box(const Box& box);

}  // namespace cutwater::output
