#include "output/record/archive_files.hpp"

#include <algorithm>
#include <cerrno>
#include <ctime>

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/log.hpp"

namespace cutwater::output {
namespace {

constexpr const char* time_format = "%Y%m%dT%H%M%S";
constexpr std::string_view time_shape = "########T######.###Z";

bool has_time_shape(std::string_view text) {
  return std::ranges::equal(text, time_shape, [](char c, char expected) {
    return expected == '#' ? c >= '0' && c <= '9' : c == expected;
  });
}

void delete_file(const std::filesystem::path& path) {
  if (unlink(path.c_str()) == 0 || errno == ENOENT) return;
  const std::string cause = std::generic_category().message(errno);
  static log::Throttle throttle;
  throttle.write(log::Level::warning, fmt::format("cannot delete {}: {}", path.string(), cause));
}

}  // namespace

std::optional<NamePattern> NamePattern::of(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || dot < time_shape.size()) return std::nullopt;
  const std::size_t time = dot - time_shape.size();
  if (!has_time_shape(name.substr(time, time_shape.size()))) return std::nullopt;
  return NamePattern{std::string(name.substr(0, time)), std::string(name.substr(dot))};
}

std::string NamePattern::name_at(WallClock::time_point start) const {
  return prefix + format_utc(start, time_format) + extension;
}

WallClock::time_point NamePattern::start_of(std::string_view name) const {
  const std::string time(name.substr(prefix.size(), time_shape.size()));
  std::tm fields{};
  strptime(time.c_str(), time_format, &fields);
  const std::chrono::milliseconds fraction(std::stoi(time.substr(time_shape.find('.') + 1)));
  return WallClock::from_time_t(timegm(&fields)) + fraction;
}

std::filesystem::path NamePattern::log_in(const std::filesystem::path& folder) const {
  return folder / ('.' + prefix + extension.substr(1) + ".json");
}

std::optional<StoredFile> StoredFile::at(const std::filesystem::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return StoredFile{
      path.filename(), status.st_size,
      WallClock::from_time_t(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec)};
}

std::map<NamePattern, std::vector<StoredFile>> list_files(const std::filesystem::path& folder,
                                                          const std::optional<NamePattern>& only) {
  std::map<NamePattern, std::vector<StoredFile>> found;
  std::error_code unreadable;  // Then there is nothing to delete, and writing reports the cause.
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const auto pattern = NamePattern::of(entry.path().filename().native());
    if (!pattern || (only && pattern != only)) continue;
    if (auto file = StoredFile::at(entry.path())) found[*pattern].push_back(std::move(*file));
  }
  for (auto& [pattern, files] : found) std::ranges::sort(files, {}, &StoredFile::name);
  return found;
}

FileQueue::FileQueue(std::filesystem::path folder, const std::vector<StoredFile>& files,
                     const RetentionLog& log)
    : folder_(std::move(folder)) {
  for (const auto& [name, size, modified] : files) {
    entries_.push_back({name, size, log.written_at(name, modified)});
    bytes_ += size;
  }
  std::ranges::stable_sort(entries_, {}, &Entry::written);
}

void FileQueue::put_newest(const StoredFile& file, Time written) {
  const auto same = std::ranges::find(entries_.rbegin(), entries_.rend(), file.name, &Entry::name);
  if (same != entries_.rend()) {
    bytes_ -= same->size;
    entries_.erase(std::next(same).base());
  }
  entries_.push_back({file.name, file.size, written});
  bytes_ += file.size;
}

std::optional<Duration> FileQueue::prune(const Retention& limits, Time now,
                                         std::string_view in_use) {
  std::optional<Duration> cut_short_at;
  while (!entries_.empty() && entries_.front().name != in_use) {
    const Entry& oldest = entries_.front();
    const Duration age = now - oldest.written;
    if (!limits.keep || age <= *limits.keep) {
      if (!limits.max_size || bytes_ <= *limits.max_size) break;
      cut_short_at = age;
    }
    // It counts as gone even if it cannot be deleted, or newer files would go in its place.
    delete_file(folder_ / oldest.name);
    bytes_ -= oldest.size;
    entries_.pop_front();
  }
  return cut_short_at;
}

std::string_view FileQueue::oldest() const {
  return entries_.empty() ? std::string_view() : entries_.front().name;
}

std::string_view FileQueue::newest() const {
  return entries_.empty() ? std::string_view() : entries_.back().name;
}

}  // namespace cutwater::output
