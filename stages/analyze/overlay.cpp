#include "stages/analyze/overlay.hpp"

#include "core/settings/values.hpp"

namespace cutwater {

Overlay Overlay::read(const Setting& setting) {
  setting.allow_keys({"style", "color"});
  Overlay overlay;
  if (const auto style = setting.find("style")) {
    overlay.style = style->choice<Style>({{"outline", Style::outline}, {"tint", Style::tint}});
  }
  if (const auto color = setting.find("color")) overlay.color = read_color(*color);
  return overlay;
}

}  // namespace cutwater
