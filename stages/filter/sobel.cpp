#include "stages/filter/sobel.hpp"

#include "core/settings/setting.hpp"

namespace cutwater {

Sobel Sobel::read(const Setting& setting) {
  setting.allow_keys({"norm"});
  Sobel sobel;
  if (const auto norm = setting.find("norm")) {
    sobel.norm = norm->choice<Norm>({{"mean", Norm::mean}, {"l1", Norm::l1}, {"l2", Norm::l2}});
  }
  return sobel;
}

}  // namespace cutwater
