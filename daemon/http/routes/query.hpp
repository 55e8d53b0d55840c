#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/time.hpp"
#include "daemon/http/message.hpp"

/// Readers of a request's parameters. Each throws a UsageError, which is answered with 400.
namespace cutwater::daemon {

/// Refuses any other parameter, and one that is given twice.
void allow_parameters(const HttpRequest& request, std::initializer_list<std::string_view> names);

std::optional<int> integer_parameter(const HttpRequest& request, const std::string& name, int min,
                                     int max);

/// Both ends are part of it.
struct TimeRange {
  /// From the parameters `from` and `to`.
  static TimeRange of(const HttpRequest& request);

  bool contains(WallClock::time_point time) const {
    return time >= from.value_or(time) && time <= to.value_or(time);
  }

  std::optional<WallClock::time_point> from, to;
};

/// RFC 3339. It returns none for anything else, and throws nothing.
std::optional<WallClock::time_point> parse_time(std::string text);

}  // namespace cutwater::daemon
