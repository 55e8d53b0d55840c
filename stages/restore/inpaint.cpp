#include "stages/restore/inpaint.hpp"

#include <algorithm>

#include "core/picture/polygon.hpp"
#include "core/settings/values.hpp"

namespace cutwater {
namespace {

bool cover_all_of(const std::vector<Polygon>& polygons, const Box& box) {
  constexpr Size typical{1024, 1024};  // Its rows have no padding.
  const OwnedPlane covered = rasterize_centres(polygons, {typical, box});
  return std::count(covered.data, covered.data + typical.area(), 0) == 0;
}

}  // namespace

Inpaint Inpaint::read(const Setting& setting) {
  setting.allow_keys({"polygons", "tolerance", "max_iterations"});
  const Setting polygons = setting.require("polygons");
  Inpaint inpaint{.polygons = read_polygons(polygons), .stopping = solver::Stopping::read(setting)};
  if (inpaint.polygons.empty()) polygons.fail("this `inpaint` fills nothing: give it a polygon");
  return inpaint;
}

void Inpaint::link(const StagePosition& position) {
  const Box kept = position.box_before();
  if (cover_all_of(polygons, kept)) {
    position.setting()
        .require("polygons")
        .fail(kept == Box{}
                  ? "cover the whole picture, which leaves no border to fill them from"
                  : "cover the whole picture that `crop` keeps, which leaves no border to "
                    "fill them from");
  }
  hidden = hidden_polygons(position.after());
}

}  // namespace cutwater
