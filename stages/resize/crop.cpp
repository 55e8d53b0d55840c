#include "stages/resize/crop.hpp"

#include "core/settings/values.hpp"
#include "stages/placement.hpp"

namespace cutwater {

Crop Crop::read(const Setting& setting) {
  setting.allow_keys({"box"});
  return {.box = read_box(setting.require("box"))};
}

void Crop::link(const Placement& placement) const {
  // Boxes that overlap in pairs have a part in common, so pairs are all there is to check.
  for (const Crop* earlier : stages_of_kind<Crop>(placement.before())) {
    const Box& kept = earlier->box;
    if (box.x0 >= kept.x1 || box.x1 <= kept.x0 || box.y0 >= kept.y1 || box.y1 <= kept.y0) {
      placement.setting().require("box").fail(
          "lies wholly outside an earlier `crop`; coordinates always refer to the source picture");
    }
  }
}

}  // namespace cutwater
