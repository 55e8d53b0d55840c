#include "stages/analyze/zones.hpp"

#include <fmt/core.h>

#include "core/settings/values.hpp"

namespace cutwater {
namespace {

constexpr std::size_t max_zones = 64;

Zone read_zone(const Setting& name, const Setting& setting) {
  setting.allow_keys({"polygon", "min_area", "max_area", "min_duration"});
  Zone zone{.name = read_name(name)};
  if (const auto polygon = setting.find("polygon")) zone.polygon = read_polygon(*polygon);
  if (const auto area = setting.find("min_area")) zone.min_area = area->number(0, 1);
  if (const auto area = setting.find("max_area")) {
    zone.max_area = area->number(0, 1);
    if (zone.max_area <= zone.min_area) {
      area->fail(fmt::format("must be more than min_area, which is {}", zone.min_area));
    }
  }
  if (const auto duration = setting.find("min_duration")) {
    zone.min_duration = read_duration(*duration, Duration::zero(), std::chrono::hours(1));
  }
  return zone;
}

}  // namespace

std::vector<Zone> default_zones() { return {Zone{.name = "all"}}; }

std::vector<Zone> read_zones(const Setting& setting) {
  std::vector<Zone> zones;
  for (const auto& [key, value] : setting.entries()) {
    if (zones.size() == max_zones)
      key.fail(fmt::format("a camera has at most {} zones", max_zones));
    zones.push_back(read_zone(key, value));
  }
  return zones.empty() ? default_zones() : zones;
}

}  // namespace cutwater
