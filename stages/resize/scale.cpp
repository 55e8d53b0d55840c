#include "stages/resize/scale.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/setting.hpp"

namespace cutwater {
namespace {

/// May be beyond the limit, if only one side is given.
Size wanted_size(const Scale& scale, Size source) {
  const auto in_proportion = [](int side, int to, int from) {
    return std::max((2 * side * to + from) / (2 * from), 1);
  };
  return {scale.width ? *scale.width : in_proportion(source.width, *scale.height, source.height),
          scale.height ? *scale.height : in_proportion(source.height, *scale.width, source.width)};
}

bool is_within_limit(Size size) { return std::max(size.width, size.height) <= max_picture_side; }

}  // namespace

Size Scale::size_for(Size source) const {
  const Size size = wanted_size(*this, source);
  if (is_within_limit(size)) return size;
  throw Error(fmt::format("scale would make the {0}x{1} picture {2}x{3}, and the limit is {4}x{4}",
                          source.width, source.height, size.width, size.height, max_picture_side));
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
                // Planning must not throw. A picture that would be too large fails in the step.
                const Size size = wanted_size(scale, input.size);
                return Viewport{is_within_limit(size) ? size : input.size, input.box};
              },
          .memory_depends_on_settings = true};
}

}  // namespace cutwater
