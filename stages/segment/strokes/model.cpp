#include "stages/segment/strokes/model.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"

namespace cutwater {

void check_strokes(const strokes::Census& census) {
  const bool on_copy = census.same[0] > census.different[0];
  for (const Stroke stroke : {Stroke::object, Stroke::background}) {
    const int kind = static_cast<int>(stroke);
    if (census.different[kind] > 0 || (!on_copy && census.same[kind] > 0)) continue;
    throw UsageError(fmt::format(
        "graphcut: no {} stroke lies on the picture, outside what is cropped or ignored",
        stroke == Stroke::object ? "red" : "blue"));
  }
}

}  // namespace cutwater
