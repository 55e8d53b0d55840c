#include "stages/resize/scale.hpp"

#include "core/base/portable.hpp"
#include "core/settings/setting.hpp"

namespace cutwater {

Size Scale::size_for(Size source) const {
  const auto in_proportion = [](int side, int to, int from) {
    return clamp((2 * side * to + from) / (2 * from), 1, max_picture_side);
  };
  return {width ? *width : in_proportion(source.width, *height, source.height),
          height ? *height : in_proportion(source.height, *width, source.width)};
}

Scale Scale::read(const Setting& setting) {
  setting.allow_keys({"width", "height"});
  Scale scale;
  if (const auto width = setting.find("width")) scale.width = width->integer(1, max_picture_side);
  if (const auto height = setting.find("height"))
    scale.height = height->integer(1, max_picture_side);
  if (!scale.width && !scale.height) setting.fail("scale needs a width, a height or both");
  return scale;
}

StageProperties Scale::properties() const {
  return {.output =
              [scale = *this](const Viewport& input) {
                return Viewport{scale.size_for(input.size), input.box};
              },
          .memory_depends_on_settings = true};
}

}  // namespace cutwater
