#pragma once

#include <optional>
#include <string>

#include "daemon/config/config.hpp"
#include "daemon/http/routes/event_log.hpp"
#include "daemon/http/routes/query.hpp"

namespace cutwater::daemon {

struct HistoryQuery {
  /// Throws a UsageError for a bad parameter.
  explicit HistoryQuery(const HttpRequest& request);

  std::optional<std::string> camera, zone;
  TimeRange range;
  std::size_t limit;
};

/// The body of `/api/history`. It reads the config's event file and its rotated part, or else
/// `log`.
std::string search_history(const HistoryQuery& query, const Config& config, const EventLog& log);

}  // namespace cutwater::daemon
