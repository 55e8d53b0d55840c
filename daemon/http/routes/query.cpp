#include "daemon/http/routes/query.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <glib.h>

#include "core/base/error.hpp"
#include "core/base/owned.hpp"
#include "core/settings/text.hpp"

namespace cutwater::daemon {
namespace {

std::optional<WallClock::time_point> time_parameter(const HttpRequest& request,
                                                    const std::string& name) {
  const auto text = request.parameter(name);
  if (!text) return std::nullopt;
  if (const auto time = parse_time(*text)) return time;
  throw UsageError(fmt::format(
      "{} must be a time with its zone, as in 2026-01-02T14:05:00Z or 2026-01-02T15:05:00+01:00",
      name));
}

}  // namespace

void allow_parameters(const HttpRequest& request, std::initializer_list<std::string_view> names) {
  for (const auto& [name, value] : request.query) {
    if (std::ranges::count(names, name) == 0) {
      throw UsageError(fmt::format("unknown parameter{}; {}", mention(name), advise(name, names)));
    }
    if (request.query.count(name) > 1) throw UsageError(fmt::format("give {} only once", name));
  }
}

std::optional<int> integer_parameter(const HttpRequest& request, const std::string& name, int min,
                                     int max) {
  const auto text = request.parameter(name);
  if (!text) return std::nullopt;
  if (const auto value = parse_integer(*text, min, max)) return value;
  throw UsageError(fmt::format("{} must be from {} to {}", name, min, max));
}

TimeRange TimeRange::of(const HttpRequest& request) {
  const TimeRange range{time_parameter(request, "from"), time_parameter(request, "to")};
  if (range.from && range.to && *range.to < *range.from) throw UsageError("to is before from");
  return range;
}

std::optional<WallClock::time_point> parse_time(std::string text) {
  if (text.ends_with('z')) text.back() = 'Z';
  const Owned<GDateTime, g_date_time_unref> time(
      g_date_time_new_from_iso8601(text.c_str(), nullptr));
  if (!time) return std::nullopt;
  // The clock's nanoseconds overflow in the year 2262.
  constexpr std::int64_t latest = 9'000'000'000;
  const std::chrono::seconds seconds(
      std::clamp<std::int64_t>(g_date_time_to_unix(time.get()), 0, latest));
  // GLib cuts off a fraction that it has read as a double, so .678 can come as .677999.
  const std::chrono::microseconds fraction(g_date_time_get_microsecond(time.get()));
  return WallClock::time_point(seconds + std::chrono::round<std::chrono::milliseconds>(fraction));
}

}  // namespace cutwater::daemon
