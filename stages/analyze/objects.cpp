#include "stages/analyze/objects.hpp"

#include <algorithm>

#include "core/settings/setting.hpp"

namespace cutwater {

Objects Objects::read(const Setting& setting) {
  setting.allow_keys({"min_area"});
  Objects objects;
  if (const auto area = setting.find("min_area")) objects.min_area = area->number(0, 1);
  return objects;
}

void Objects::link(const StagePosition& position) {
  if (std::ranges::any_of(position.before(), &StageProperties::lists_objects)) {
    position.setting().fail("a camera has one list of objects, so write this stage only once");
  }
}

}  // namespace cutwater
