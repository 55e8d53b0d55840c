#include "daemon/http/routes/archive_routes.hpp"

#include <fstream>

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "daemon/http/routes/history.hpp"
#include "output/events/snapshot_writer.hpp"
#include "output/record/clip.hpp"

namespace cutwater::daemon {
namespace {

HttpResponse join_clip(const std::vector<output::Recording>& recordings, const TimeRange& range,
                       ConcurrencyLimit::Permit permit, ThreadPool& pool) {
  for (const output::Recording& recording : recordings) {
    const std::shared_ptr clip = output::ClipJoiner::open(recording, *range.from, *range.to);
    if (!clip) continue;
    const std::string name = recording.prefix + format_utc(*range.from, "%Y%m%dT%H%M%S");
    return {.content_type = "video/mp4",
            .headers = {{"Content-Disposition", fmt::format("inline; filename=\"{}.mp4\"", name)}},
            .stream = [clip, permit = std::move(
                                 permit)] { return std::optional<HttpBody>(clip->next()); },
            .pool = &pool};
  }
  return {404, "nothing was recorded between those times\n"};
}

}  // namespace

HttpResponse ArchiveRoutes::history(std::shared_ptr<const Config> config,
                                    const HttpRequest& request) {
  const HistoryQuery query(request);
  auto permit = searches_.try_acquire();
  if (!permit) return unavailable("too many searches at once");
  return run_on(
      search_thread_, [this, query, config = std::move(config), permit = std::move(permit)] {
        return HttpResponse{200, search_history(query, *config, log_), "application/json"};
      });
}

HttpResponse ArchiveRoutes::snapshot(const Config& config, const std::string& name) {
  HttpResponse missing{404, "no such snapshot\n"};
  if (!config.events.snapshots || !output::is_snapshot_file_name(name)) return missing;
  return run_on(
      disk_threads_,
      [=, this, dir = config.events.snapshots->dir,
       deadline = Clock::now() + std::chrono::seconds(10)]() -> std::optional<HttpResponse> {
        // An event is sent before its picture has been encoded.
        if (hub_.is_writing_snapshot(name)) {
          if (Clock::now() < deadline) return std::nullopt;
          return unavailable("the snapshot is still being written");
        }
        std::ifstream file(dir / name, std::ios::binary);
        if (!file) return missing;
        return HttpResponse{200, std::string(std::istreambuf_iterator<char>(file), {}),
                            "image/jpeg"};
      });
}

HttpResponse ArchiveRoutes::clip(const Config& config, const CameraSettings& camera,
                                 const HttpRequest& request) {
  allow_parameters(request, {"from", "to", "output"});
  const TimeRange range = TimeRange::of(request);
  if (!range.from || !range.to) throw UsageError("give from and to, as in 2026-01-02T14:05:00Z");

  auto recordings = output::recordings_of(camera.name, camera.outputs);
  if (recordings.empty()) return {404, "this camera has no record output\n"};
  const auto name = request.parameter("output");
  std::erase_if(recordings, [&](const output::Recording& recording) {
    return name ? recording.output != *name : recording.is_unredacted;
  });
  if (recordings.empty() && name) return {404, "this camera has no record output of that name\n"};
  if (recordings.empty())
    return {403, "this camera's recordings are unredacted: name the output\n"};
  if (recordings.front().is_unredacted && !config.login) {
    return {403, "an unredacted recording is served only to the main login; set up `auth`\n"};
  }

  auto permit = clips_.try_acquire();
  if (!permit) return unavailable("too many clips at once");
  return run_on(disk_threads_, [this, recordings, range, permit = std::move(permit)] {
    return join_clip(recordings, range, permit, disk_threads_);
  });
}

}  // namespace cutwater::daemon
