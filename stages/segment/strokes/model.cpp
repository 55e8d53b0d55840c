#include "stages/segment/strokes/model.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"

namespace cutwater {

void check_strokes(const strokes::MatchCounts& matches) {
  const bool on_copy = matches.same[0] > matches.different[0];
  for (const Stroke stroke : {Stroke::object, Stroke::background}) {
    const int kind = static_cast<int>(stroke);
    if (matches.different[kind] > 0 || (!on_copy && matches.same[kind] > 0)) continue;
    throw UsageError(fmt::format(
        "graphcut: no {} stroke lies on the picture, outside what is cropped or ignored",
        stroke == Stroke::object ? "red" : "blue"));
  }
}

}  // namespace cutwater
