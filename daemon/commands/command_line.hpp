#pragma once

#include <string_view>

namespace cutwater::daemon {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

std::string_view version();

/// Runs the command that the arguments name, and returns its exit status or throws.
int run_command_line(int argc, const char* const* argv);

}  // namespace cutwater::daemon
