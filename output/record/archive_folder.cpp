#include "output/record/archive_folder.hpp"

#include <algorithm>
#include <thread>

#include "core/base/log.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// Scans only find what others have changed, so they may take 1/200 of the time.
constexpr int pause_per_scan = 200;
constexpr Duration quick_scan = 50ms;
/// Files have no owner for a moment while outputs start, or restart with other limits.
constexpr Duration owners_settled = 5s;

}  // namespace

std::shared_ptr<ArchiveFolder> ArchiveFolder::shared(const std::filesystem::path& path) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::weak_ptr<ArchiveFolder>> folders;
  const std::lock_guard lock(mutex);
  std::erase_if(folders, [](const auto& entry) { return entry.second.expired(); });
  auto& known = folders[(path / "").lexically_normal()];
  auto folder = known.lock();
  if (!folder) known = folder = std::make_shared<ArchiveFolder>(path);
  return folder;
}

void ArchiveFolder::add_owner(const NamePattern& pattern) {
  const std::lock_guard lock(mutex_);
  owned_.insert(pattern);
  owners_changed_ = Clock::now();
}

void ArchiveFolder::remove_owner(const NamePattern& pattern) {
  const std::lock_guard lock(mutex_);
  owned_.erase(owned_.find(pattern));
  owners_changed_ = Clock::now();
}

std::shared_ptr<const ArchiveFolder::Scan> ArchiveFolder::scan(const ClockReading& clocks,
                                                               bool limited) {
  std::unique_lock lock(mutex_);
  has_limits_ |= limited;
  if (scanning_ || Clock::now() < next_scan_) return latest_;
  if (latest_ && latest_->took < quick_scan) {
    scanning_ = true;
    lock.unlock();
    run_scan(clocks);
    lock.lock();
  } else {
    // A large folder on a cold disk could keep the caller for longer than its queue lasts.
    std::thread([self = shared_from_this(), clocks] { self->run_scan(clocks); }).detach();
    scanning_ = true;
    scanned_.wait_for(lock, 1s, [this] { return !scanning_; });
  }
  return latest_;
}

void ArchiveFolder::run_scan(const ClockReading& clocks) {
  const Clock::time_point started = Clock::now();
  std::shared_ptr<Scan> scan;
  try {
    scan = std::make_shared<Scan>(Scan{.started = started, .files = list_files(path_)});
    scan->took = Clock::now() - started;
    prune_unowned(*scan, clocks);
  } catch (const std::exception& error) {
    static log::Throttle throttle(10min);
    throttle.write(log::Level::warning,
                   fmt::format("cannot prune {}: {}", path_.string(), error.what()));
  }
  const std::lock_guard lock(mutex_);
  if (scan) latest_ = scan;
  next_scan_ = started + std::clamp<Duration>(scan ? pause_per_scan * scan->took : 1min, 1s, 10min);
  scanning_ = false;
  scanned_.notify_all();
}

void ArchiveFolder::prune_unowned(const Scan& scan, ClockReading clocks) {
  // The log of an earlier boot is read against the wall clock, so leave out its forward steps.
  const auto boot_time = clocks.wall - clocks.uptime;
  if (!clocks.wall_is_settled()) earliest_boot_time_.reset();
  earliest_boot_time_ = std::min(earliest_boot_time_.value_or(boot_time), boot_time);
  clocks.wall = *earliest_boot_time_ + clocks.uptime;

  for (const auto& [pattern, files] : scan.files) {
    std::unique_lock lock(mutex_);
    if (Clock::now() - owners_changed_ < owners_settled) return;
    if (owned_.contains(pattern)) continue;
    lock.unlock();
    prune_unowned(pattern, files, clocks);
  }
}

void ArchiveFolder::prune_unowned(const NamePattern& pattern, const std::vector<StoredFile>& files,
                                  const ClockReading& clocks) {
  // It is read anew each time, since another instance of cutwater may be writing these files.
  RetentionLog retention(pattern.log_in(path_));
  if (!retention.limits()) {
    const std::lock_guard lock(mutex_);
    if (!has_limits_ || !warned_of_.insert(pattern).second) return;
    log::warning(
        "{}: no output writes these files and their limit is unknown, so they are never deleted",
        (path_ / pattern.glob()).string());
    return;
  }
  const auto [keep, max_size] = *retention.limits();
  const auto now = retention.now(clocks);
  FileQueue queue(path_, files, retention);
  queue.prune({.keep = keep}, now, {});
  queue.prune({.max_size = max_size}, now, std::string(queue.newest()));
  if (queue.oldest().empty()) retention.remove_file();
}

}  // namespace cutwater::output
