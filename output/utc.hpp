#pragma once

#include <string>

#include "core/time.hpp"

namespace cutwater::output {

/// `pattern` as strftime fills it in UTC, then the milliseconds and `Z`.
std::string format_utc(WallClock::time_point time, const char* pattern);

}  // namespace cutwater::output
