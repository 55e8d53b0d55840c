#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/picture/polygon.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// A part of the picture whose motion raises events.
struct Zone {
  std::string name;
  /// In source coordinates. Default: the whole picture.
  Polygon polygon = whole_picture();
  /// The share of the zone that must be foreground, 0 to 1.
  double min_area = 0.002;
  /// How long that must last before motion starts, up to an hour.
  Duration min_duration = std::chrono::milliseconds(300);
  /// More foreground than this share is not motion.
  double max_area = 1;

  bool operator==(const Zone&) const = default;
};

/// The one zone, `all`, of a camera that names none.
std::vector<Zone> default_zones();

/// Reads a camera's `zones` map. An empty one gives the default.
std::vector<Zone> read_zones(const Setting& setting);

/// Measures the mask and fills `Frame::findings`. Users cannot name this stage: it is put after
/// the last one wherever `makes_mask` holds.
struct Zones {
  static constexpr std::string_view name = "zones";

  std::vector<Zone> zones = default_zones();

  static Zones read(const Setting& setting) { return {read_zones(setting)}; }
  static StageProperties properties() { return {.implicit = true}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Zones&) const = default;
};

}  // namespace cutwater
