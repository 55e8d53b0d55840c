#include "stages/privacy/cutout.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/values.hpp"

namespace cutwater {

Cutout Cutout::read(const Setting& setting) {
  setting.allow_keys({"background"});
  const auto background = setting.find("background");
  if (!background || background->text() == "blur") return {};
  try {
    return {read_color(*background)};
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} (`blur` is allowed too)", error.what()));
  }
}

}  // namespace cutwater
