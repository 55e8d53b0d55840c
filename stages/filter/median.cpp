#include "stages/filter/median.hpp"

#include "core/settings/values.hpp"

namespace cutwater {

Median Median::read(const Setting& setting) {
  setting.allow_keys({"size", "approximate", "planes"});
  Median median{.planes = read_plane_choice(setting)};
  if (const auto size = setting.find("size")) median.size = read_window(*size);
  if (const auto approximate = setting.find("approximate"))
    median.approximate = approximate->flag();
  return median;
}

}  // namespace cutwater
