#include "stages/analyze/zones_step.hpp"

namespace cutwater {

ZoneAreas::ZoneAreas(const std::vector<Zone>& zones, const Viewport& viewport, StepContext& context)
    : viewport_(viewport) {
  find_or_draw(whole_picture(), context);
  for (const Zone& zone : zones) area_of_zone_.push_back(find_or_draw(zone.polygon, context));

  std::vector<Plane> planes(areas_.size());
  std::ranges::transform(areas_, planes.begin(), &Area::plane);
  planes_ = context.upload(planes);
}

std::size_t ZoneAreas::find_or_draw(const Polygon& polygon, StepContext& context) {
  const auto index = std::ranges::find(areas_, polygon, &Area::polygon) - areas_.begin();
  if (index == count()) {
    const OwnedPlane plane = rasterize({&polygon, 1}, viewport_);
    const std::size_t pixels = std::count(plane.data, plane.row(plane.height), 255);
    areas_.push_back({polygon, context.upload(plane), pixels});
  }
  return index;
}

Findings ZoneAreas::findings(std::span<const AreaTally> tallies) const {
  const auto measure = [&](std::size_t area) -> ZoneMeasure {
    const AreaTally& tally = tallies[area];
    if (tally.count == 0) return {};
    return {static_cast<double>(tally.count) / areas_[area].pixels,
            viewport_.to_source(tally.left, tally.top, tally.right, tally.bottom)};
  };
  Findings findings{.trusted = tallies[0].state.trusted != 0,
                    .scene_changed = tallies[0].state.scene_changed != 0,
                    .foreground_ratio = measure(0).area};
  for (const std::size_t area : area_of_zone_) findings.zones.push_back(measure(area));
  return findings;
}

}  // namespace cutwater
