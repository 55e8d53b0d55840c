#include "daemon/config/device_choice.hpp"

#include "core/settings/text.hpp"

namespace cutwater::daemon {

DeviceChoice DeviceChoice::read(const Setting& setting) {
  constexpr std::string_view numbered = "cuda:";
  const std::string text = setting.text();
  // The nearest name would be `cpu`, the opposite of what is meant.
  if (lower_case(text).starts_with("gpu")) {
    setting.fail("a GPU is written cuda. Allowed: auto, cpu, cuda, cuda:N");
  }
  if (!text.starts_with(numbered)) {
    return {setting.choice<Kind>({{"auto", Kind::automatic},
                                  {"cpu", Kind::cpu},
                                  {"cuda", Kind::cuda},
                                  {"cuda:N", Kind::cuda}})};
  }
  const auto index = parse_integer(text.substr(numbered.size()), 0, 1023);
  if (!index) setting.expected("auto, cpu, cuda or cuda:N, where N is a GPU's number from 0");
  return {Kind::cuda, index};
}

}  // namespace cutwater::daemon
