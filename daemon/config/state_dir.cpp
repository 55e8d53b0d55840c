#include "daemon/config/state_dir.hpp"

#include <cstdlib>
#include <string_view>

namespace cutwater::daemon {
namespace {

/// The first of the absolute paths that a variable lists.
std::optional<std::filesystem::path> folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || value[0] != '/') return std::nullopt;
  const std::string_view list = value;
  return list.substr(0, list.find(':'));
}

}  // namespace

std::optional<std::filesystem::path> read_state_dir(const Setting& top) {
  if (const auto written = top.find("state_dir")) {
    if (written->text() == "none") return std::nullopt;
    return written->path();
  }
  if (const auto service = folder_in("STATE_DIRECTORY")) return *service / "state";
  if (const auto user = folder_in("XDG_STATE_HOME")) return *user / "cutwater";
  if (const auto home = folder_in("HOME")) return *home / ".local/state/cutwater";
  return std::nullopt;
}

}  // namespace cutwater::daemon
