#include "stages/stage.hpp"

#include <algorithm>

namespace cutwater {

const StageProperties* StagePosition::mask_source() const {
  const Neighbours earlier = before();
  const auto last =
      std::ranges::find_if(earlier.rbegin(), earlier.rend(), &StageProperties::sets_mask);
  return last == earlier.rend() ? nullptr : &*last;
}

StagePosition::Neighbours StagePosition::mask_users() const {
  const Neighbours later = after();
  return {later.begin(), std::ranges::find_if(later, &StageProperties::sets_mask)};
}

int StagePosition::reach_before() const {
  int reach = 0;
  for (const StageProperties& stage : before()) reach += stage.reach;
  return reach;
}

Box StagePosition::box_before() const {
  Box kept;
  for (const StageProperties& stage : before()) {
    const Box& box = stage.kept_box;
    kept = {std::max(kept.x0, box.x0), std::max(kept.y0, box.y0), std::min(kept.x1, box.x1),
            std::min(kept.y1, box.y1)};
  }
  return kept;
}

std::vector<Polygon> hidden_polygons(StagePosition::Neighbours stages) {
  std::vector<Polygon> all;
  for (const StageProperties& stage : stages) {
    all.insert(all.end(), stage.hidden_polygons.begin(), stage.hidden_polygons.end());
  }
  return all;
}

}  // namespace cutwater
