#include "stages/analyze/overlay.hpp"

#include "core/settings/values.hpp"

namespace cutwater {

Overlay Overlay::read(const Setting& setting) {
  setting.allow_keys({"style", "color"});
  Overlay overlay;
  if (const auto style = setting.find("style")) {
    overlay.style = style->choice<Style>(
        {{"outline", Style::outline}, {"tint", Style::tint}, {"boxes", Style::boxes}});
  }
  if (const auto color = setting.find("color")) overlay.color = read_color(*color);
  return overlay;
}

void Overlay::link(const StagePosition& position) const {
  bool has_objects = false;
  for (const StageProperties& stage : position.before()) {
    has_objects = stage.lists_objects || (has_objects && !stage.sets_mask);
  }
  if (style == Style::boxes && !has_objects) {
    position.setting().fail("boxes need an `objects` stage between `graphcut` and this one");
  }
}

}  // namespace cutwater
