#include "stages/restore/inpaint.hpp"

#include <algorithm>

#include "core/picture/polygon.hpp"
#include "core/settings/values.hpp"
#include "stages/placement.hpp"

namespace cutwater {
namespace {

/// What the crops among the stages leave of the source.
Box kept_by(std::span<Stage> stages) {
  Box kept;
  for (const Crop* crop : stages_of_kind<Crop>(stages)) {
    kept = {std::max(kept.x0, crop->box.x0), std::max(kept.y0, crop->box.y0),
            std::min(kept.x1, crop->box.x1), std::min(kept.y1, crop->box.y1)};
  }
  return kept;
}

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

void Inpaint::link(const Placement& placement) {
  const Box kept = kept_by(placement.before());
  if (cover_all_of(polygons, kept)) {
    placement.setting()
        .require("polygons")
        .fail(kept == Box{}
                  ? "cover the whole picture, which leaves no border to fill them from"
                  : "cover the whole picture that `crop` keeps, which leaves no border to "
                    "fill them from");
  }
  for (const Redact* redact : stages_of_kind<Redact>(placement.after())) {
    hidden.insert(hidden.end(), redact->polygons.begin(), redact->polygons.end());
  }
  if (!hidden.empty()) hidden_margin = reach_of(placement.before());
}

}  // namespace cutwater
