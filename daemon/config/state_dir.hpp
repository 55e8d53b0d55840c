#pragma once

#include <filesystem>
#include <optional>

#include "core/settings/setting.hpp"

namespace cutwater::daemon {

/// The config's `state_dir`, or else the folder that systemd or the XDG rules give. There is none
/// for `none`, or for a user with no home.
std::optional<std::filesystem::path> read_state_dir(const Setting& top);

}  // namespace cutwater::daemon
