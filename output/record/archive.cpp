#include "output/record/archive.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/error.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_clock_step = 5s;

std::string in_words(Duration duration) {
  if (duration < 2min) return fmt::format("{} s", duration / 1s);
  if (duration < 2h) return fmt::format("{} min", duration / 1min);
  return duration < 48h ? fmt::format("{} h", duration / 1h)
                        : fmt::format("{} days", (duration + 12h) / 24h);
}

}  // namespace

Archive::Archive(std::filesystem::path folder, NamePattern pattern, const Retention& limits,
                 ReadClocks read_clocks)
    : path_(std::move(folder)),
      pattern_(std::move(pattern)),
      limits_(limits),
      read_clocks_(std::move(read_clocks)),
      folder_(ArchiveFolder::shared(path_)) {
  folder_->add_owner(pattern_);
}

Archive::~Archive() { folder_->remove_owner(pattern_); }

Archive::Entry Archive::create(WallClock::time_point start) {
  make_folder(path_);
  const auto now = read_clock(read_clocks_());
  check_newest(now);
  for (;; start += 1ms) {
    std::string name = pattern_.name_at(start);
    auto path = path_ / name;
    // Messages name the folder, so that a lasting failure reads the same each time.
    auto file = File::create_new(path, "in " + path_.string());
    if (!file) continue;
    own_files_.push_back({.file = {.name = std::move(name)}});
    check_newest(now);
    if (log_->has_unsaved_changes() || !log_->has_file()) save_log();
    return {std::move(path), std::move(*file)};
  }
}

std::int64_t Archive::prune(const std::filesystem::path& in_use) {
  const ClockReading clocks = read_clocks_();
  const auto now = read_clock(clocks);
  check_newest(now);
  const auto scan = folder_->scan(clocks, limits_.is_limited());
  if (scan && (!files_ || scan->started != scanned_)) adopt(*scan, now);
  const std::int64_t max_size = limits_.max_size.value_or(std::numeric_limits<std::int64_t>::max());
  if (!files_) return max_size;

  if (log_->has_unsaved_changes() && !files_->oldest().empty()) save_log();
  const auto cut_short_at = files_->prune(limits_, now, in_use.filename().native());
  if (cut_short_at && limits_.keep) {
    cut_short_.write(log::Level::warning,
                     fmt::format("`max_size` deletes {} after {}, although `keep` asks for {}",
                                 (path_ / pattern_.glob()).string(), in_words(*cut_short_at),
                                 in_words(*limits_.keep)));
  }

  DiskUsage usage{.bytes = files_->bytes()};
  if (!files_->oldest().empty()) usage.oldest = pattern_.start_of(files_->oldest());
  const std::lock_guard lock(usage_mutex_);
  usage_ = usage;
  return max_size - usage.bytes;
}

std::optional<DiskUsage> Archive::usage() const {
  const std::lock_guard lock(usage_mutex_);
  return usage_;
}

RetentionLog::Time Archive::read_clock(const ClockReading& clocks) {
  if (!log_) {
    log_.emplace(pattern_.log_in(path_));
    // An output that never had limits needs no log.
    if (limits_.is_limited() || log_->limits()) log_->set_limits(limits_);
  }
  const auto now = log_->now(clocks);
  const auto boot_time = clocks.wall - clocks.uptime;
  const Duration step = boot_time - std::exchange(boot_time_, boot_time).value_or(boot_time);
  if (std::chrono::abs(step) >= least_clock_step) {
    static log::Throttle throttle(2s);  // Every output sees the same step.
    throttle.write(
        log::Level::warning,
        fmt::format("the system clock stepped {} by {}; files are still deleted by their true age",
                    step > 0s ? "forward" : "back", in_words(std::chrono::abs(step))));
  }
  return now;
}

void Archive::check_newest(RetentionLog::Time now) {
  if (own_files_.empty()) return;
  OwnFile& newest = own_files_.back();
  const auto file = StoredFile::at(path_ / newest.file.name);
  // Only a write counts. Someone may have changed the time of a file that is finished.
  if (!file || (newest.checked != Clock::time_point() && file->size == newest.file.size)) return;
  log_->note_written(file->name, file->modified, now);
  newest = {*file, log_->written_at(file->name, file->modified), Clock::now()};
  if (files_) files_->put_newest(newest.file, newest.written);
}

void Archive::adopt(const ArchiveFolder::Scan& scan, RetentionLog::Time now) {
  static const std::vector<StoredFile> none;
  const auto found = scan.files.find(pattern_);
  const std::vector<StoredFile>& files = found == scan.files.end() ? none : found->second;
  const auto is_in_scan = [&](const OwnFile& own) { return own.checked < scan.started; };
  while (own_files_.size() > 1 && is_in_scan(own_files_.front())) own_files_.pop_front();

  // A file dated in the future would be deleted after newer ones.
  for (const auto& [name, size, modified] : files) {
    if (!log_->is_settled() || log_->written_at(name, modified) <= now) continue;
    const bool changed_since = std::ranges::any_of(
        own_files_, [&](const OwnFile& own) { return own.file.name == name && !is_in_scan(own); });
    if (!changed_since) log_->note_written(name, modified, now);
  }
  log_->forget_if([&](const std::string& name) {
    return !std::ranges::binary_search(files, name, {}, &StoredFile::name) &&
           !StoredFile::at(path_ / name);
  });

  files_.emplace(path_, files, *log_);
  for (const OwnFile& own : own_files_) {
    if (!is_in_scan(own)) files_->put_newest(own.file, own.written);
  }
  scanned_ = scan.started;
}

void Archive::save_log() {
  if (!log_->limits()) return;
  try {
    log_->save();
  } catch (const Error& error) {
    // Pruning must go on, since it may be what makes room on the disk.
    static log::Throttle throttle(10min);
    throttle.write(log::Level::warning, error.what());
  }
}

}  // namespace cutwater::output
