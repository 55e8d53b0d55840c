#include "core/stages/crop.hpp"

#include "core/settings/values.hpp"

namespace cutwater {

Crop Crop::read(const Setting& setting) {
  setting.allow_keys({"box"});
  return {.box = read_box(setting.require("box"))};
}

}  // namespace cutwater
