#include "stages/common/plane_choice.hpp"

#include "core/settings/setting.hpp"

namespace cutwater {

PlaneChoice read_plane_choice(const Setting& stage) {
  const auto planes = stage.find("planes");
  if (!planes) return PlaneChoice::all;
  return planes->choice<PlaneChoice>({{"all", PlaneChoice::all}, {"luma", PlaneChoice::luma}});
}

}  // namespace cutwater
