#pragma once

#include <optional>

#include "core/settings/setting.hpp"

namespace cutwater::daemon {

/// `auto`, `cpu`, `cuda` or `cuda:N`.
struct DeviceChoice {
  enum class Kind { automatic, cpu, cuda };

  Kind kind = Kind::automatic;
  std::optional<int> index;  ///< The N of `cuda:N`.

  static DeviceChoice read(const Setting& setting);
  bool operator==(const DeviceChoice&) const = default;
};

}  // namespace cutwater::daemon
