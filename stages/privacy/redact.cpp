#include "stages/privacy/redact.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/settings/values.hpp"

namespace cutwater {
namespace {

/// In pixels. A wider margin would hide far more than the polygon that the user drew.
constexpr int max_margin = 256;

}  // namespace

Redact Redact::read(const Setting& setting) {
  setting.allow_keys({"style", "color", "polygons", "foreground", "grow", "hold", "find_people"});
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
  if (const auto find_people = setting.find("find_people"))
    redact.find_people = find_people->flag();
  if (!redact.foreground && redact.polygons.empty()) {
    foreground->fail("this `redact` hides nothing: give it `polygons`, or set `foreground: true`");
  }
  return redact;
}

StageProperties Redact::properties() const {
  return {.needs_mask_for = foreground ? "redacting the foreground" : "",
          .needs_empty_scene = paints_empty_scene(),
          .hides_foreground = foreground,
          .finds_people = foreground && find_people,
          .hidden_polygons = polygons,
          .changes_scene = foreground};
}

void Redact::link(const StagePosition& position) {
  if (paints_empty_scene() && !position.mask_source()->learns_scene) {
    position.setting().require("style").fail(
        "`background` paints the scene that `graphcut` learns, which needs `model: motion`");
  }
  if (find_people && !(foreground && position.mask_source()->learns_scene)) {
    if (const auto written = position.setting().find("find_people")) {
      written->fail(
          "the detector checks the scene that `graphcut` learns, which needs `model: motion` and "
          "`foreground: true`");
    }
    find_people = false;
  }
  hidden_later = hidden_polygons(position.after());
  const int margin = polygons.empty() ? 0 : position.reach_before();
  if (margin > max_margin) {
    position.setting().fail(fmt::format(
        "the stages before it spread what is in its polygons by {} pixels, all of which it would "
        "have to hide; put this `redact` before them",
        margin));
  }
  passes_on_empty_scene =
      std::ranges::any_of(position.after(), &StageProperties::needs_empty_scene);
}

}  // namespace cutwater
