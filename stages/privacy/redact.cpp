#include "stages/privacy/redact.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/settings/values.hpp"
#include "stages/placement.hpp"

namespace cutwater {
namespace {

/// In pixels. Nobody who draws a polygon means it to be wider by more.
constexpr int max_margin = 256;

/// Masks and events must not tell what happens in the polygons, whichever stage comes first.
void blind_graphcuts(const std::vector<Polygon>& polygons, std::span<Stage> stages) {
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (auto* graphcut = std::get_if<Graphcut>(&stages[i])) {
      graphcut->ignore.insert(graphcut->ignore.end(), polygons.begin(), polygons.end());
      graphcut->ignore_margin = reach_of(stages.first(i));
    }
  }
}

void prepare_mask(const Redact& redact, const Placement& placement) {
  Graphcut& graphcut = placement.require_mask("redacting the foreground");
  const bool learns = graphcut.model == Graphcut::Model::motion;
  // Whoever stands still would otherwise fade into view.
  if (learns && !graphcut.absorb_after) graphcut.absorb_after = Duration::max();
  if (!redact.paints_empty_scene()) return;
  if (!learns) {
    placement.setting().require("style").fail(
        "`background` paints the scene that `graphcut` learns, which needs `model: motion`");
  }
  graphcut.keep_empty_scene = true;
}

}  // namespace

Redact Redact::read(const Setting& setting) {
  setting.allow_keys({"style", "color", "polygons", "foreground", "grow", "hold"});
  Redact redact;
  if (const auto style = setting.find("style")) {
    redact.style = style->choice<Style>({{"pixelate", Style::pixelate},
                                         {"blur", Style::blur},
                                         {"fill", Style::fill},
                                         {"background", Style::background}});
  }
  if (const auto color = setting.find("color")) redact.color = read_color(*color);
  if (const auto grow = setting.find("grow")) redact.grow = grow->number(0, 1);
  if (const auto hold = setting.find("hold")) {
    redact.hold = read_duration(*hold, Duration::zero(), std::chrono::hours(1));
  }

  const auto polygons = setting.find("polygons");
  const auto foreground = setting.find("foreground");
  if (polygons) redact.polygons = read_polygons(*polygons);
  if (polygons && !foreground) {
    setting.fail(
        "with `polygons`, write `foreground: true` to hide what moves as well, or "
        "`foreground: false` to hide only them");
  }
  if (foreground) redact.foreground = foreground->flag();
  if (!redact.foreground && redact.polygons.empty()) {
    foreground->fail("this `redact` hides nothing: give it `polygons`, or set `foreground: true`");
  }
  return redact;
}

void Redact::link(const Placement& placement) {
  if (foreground) prepare_mask(*this, placement);
  if (!polygons.empty()) {
    margin = reach_of(placement.before());
    if (margin > max_margin) {
      placement.setting().fail(fmt::format(
          "the stages before it spread what is in its polygons by {} pixels, all of which it would "
          "have to hide; put this `redact` before them",
          margin));
    }
    blind_graphcuts(polygons, placement.all());
  }
  passes_on_empty_scene =
      std::ranges::any_of(stages_of_kind<Redact>(placement.after()), &Redact::paints_empty_scene);
}

}  // namespace cutwater
