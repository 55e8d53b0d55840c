#include "output/record/archive.hpp"

#include <algorithm>
#include <cerrno>
#include <limits>

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/log.hpp"
#include "core/base/time.hpp"

namespace cutwater::output {

Archive::Archive(Record settings, std::string prefix)
    : settings_(std::move(settings)), prefix_(std::move(prefix)) {}

Archive::Entry Archive::create(WallClock::time_point start) const {
  make_folder(settings_.dir);
  for (;; start += std::chrono::milliseconds(1)) {
    auto path = settings_.dir / (prefix_ + format_utc(start, "%Y%m%dT%H%M%S") + ".mp4");
    // Messages name the folder, so that a lasting failure reads the same each time.
    if (auto file = File::create_new(path, "in " + settings_.dir.string())) {
      return {std::move(path), std::move(*file)};
    }
  }
}

std::int64_t Archive::prune(const std::filesystem::path& in_use) const {
  std::int64_t room = settings_.max_size.value_or(std::numeric_limits<std::int64_t>::max());
  if (!settings_.keep && !settings_.max_size) return room;

  const std::vector<Found> segments = oldest_first();
  for (const Found& segment : segments) room -= segment.size;
  for (const Found& segment : segments) {
    const bool expired = settings_.keep && segment.age > *settings_.keep;
    if (segment.path == in_use || (!expired && room >= 0)) continue;
    if (unlink(segment.path.c_str()) != 0 && errno != ENOENT) {
      static log::Throttle throttle;
      throttle.write(log::Level::warning, fmt::format("cannot delete {}: {}", segment.path.string(),
                                                      std::generic_category().message(errno)));
    }
    // Even so it counts as gone: newer segments should not pay for it.
    room += segment.size;
  }
  return room;
}

bool Archive::owns(std::string_view name) const {
  constexpr std::string_view shape = "########T######.###Z.mp4";
  return name.starts_with(prefix_) &&
         std::ranges::equal(name.substr(prefix_.size()), shape, [](char c, char expected) {
           return expected == '#' ? c >= '0' && c <= '9' : c == expected;
         });
}

std::vector<Archive::Found> Archive::oldest_first() const {
  std::vector<Found> segments;
  const auto now = WallClock::now();
  std::error_code unreadable;  // Then there is nothing to delete, and writing reports the cause.
  for (const auto& entry : std::filesystem::directory_iterator(settings_.dir, unreadable)) {
    struct stat status{};
    if (owns(entry.path().filename().native()) && lstat(entry.path().c_str(), &status) == 0 &&
        S_ISREG(status.st_mode)) {
      const auto ended = WallClock::from_time_t(status.st_mtim.tv_sec) +
                         std::chrono::nanoseconds(status.st_mtim.tv_nsec);
      segments.push_back({entry.path(), status.st_size, now - ended});
    }
  }
  std::ranges::sort(segments, {}, &Found::path);
  return segments;
}

}  // namespace cutwater::output
