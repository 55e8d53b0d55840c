#pragma once

#include <memory>
#include <string>

#include "daemon/config/config.hpp"
#include "daemon/http/message.hpp"
#include "daemon/http/routes/concurrency_limit.hpp"
#include "daemon/http/routes/event_log.hpp"
#include "daemon/http/thread_pool.hpp"
#include "output/events/event_hub.hpp"

namespace cutwater::daemon {

/// Answers the routes that read the past from disk. It must outlive its responses. Any thread may
/// call it.
class ArchiveRoutes {
 public:
  /// Both must outlive it.
  ArchiveRoutes(const EventLog& log, const output::EventHub& hub) : log_(log), hub_(hub) {}

  HttpResponse history(std::shared_ptr<const Config> config, const HttpRequest& request);
  HttpResponse snapshot(const Config& config, const std::string& name);
  /// The request must have passed the main login, if the config has one.
  HttpResponse clip(const Config& config, const CameraSettings& camera, const HttpRequest& request);

 private:
  const EventLog& log_;
  const output::EventHub& hub_;
  ConcurrencyLimit searches_{8};
  ConcurrencyLimit clips_{8};
  /// A long search has its own thread, so that it stalls no clip.
  ThreadPool search_thread_{"http-history", 1};
  ThreadPool disk_threads_{"http-disk", 2};
};

}  // namespace cutwater::daemon
