#include "stages/resize/crop.hpp"

#include "core/settings/values.hpp"
#include "stages/resize/crop_step.hpp"

namespace cutwater {

Crop Crop::read(const Setting& setting) {
  setting.allow_keys({"box"});
  return {.box = read_box(setting.require("box"))};
}

StageProperties Crop::properties() const {
  return {
      .output = [kept = box](const Viewport& input) { return crop_window(input, kept).viewport; },
      .kept_box = box,
      .memory_depends_on_settings = true};
}

void Crop::link(const StagePosition& position) const {
  const Box kept = position.box_before();
  if (box.x0 >= kept.x1 || box.x1 <= kept.x0 || box.y0 >= kept.y1 || box.y1 <= kept.y0) {
    position.setting().require("box").fail(
        "lies wholly outside an earlier `crop`; coordinates always refer to the source picture");
  }
}

}  // namespace cutwater
