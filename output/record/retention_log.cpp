#include "output/record/retention_log.hpp"

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <fstream>

#include <nlohmann/json.hpp>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/atomic_file.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

constexpr int format_version = 1;
/// More than lies between a write and the look at its file.
constexpr Duration tolerance = 2s;
/// Puts a file in the future, where it stays until its true age can be told.
constexpr Duration provisional = 24h * 365;

Duration duration_in(const Json& nanoseconds) { return Duration(nanoseconds.get<std::int64_t>()); }

}  // namespace

ClockReading ClockReading::now() {
  static thread_local std::string boot_id;
  if (boot_id.empty()) std::ifstream("/proc/sys/kernel/random/boot_id") >> boot_id;
  // Unlike the steady clock, this counts the time for which the machine was suspended. It comes
  // straight from the kernel, past any library that shifts the process's time.
  timespec uptime{};
  syscall(SYS_clock_gettime, CLOCK_BOOTTIME, &uptime);
  return {boot_id, std::chrono::seconds(uptime.tv_sec) + Duration(uptime.tv_nsec),
          WallClock::now()};
}

bool ClockReading::wall_is_settled() const { return uptime >= 10min; }

RetentionLog::RetentionLog(std::filesystem::path file) : file_(std::move(file)) {
  try {
    load();
  } catch (const Json::exception&) {
    limits_.reset();
    anchor_.reset();
    corrections_.clear();
  }
}

void RetentionLog::set_limits(const Retention& limits) {
  changed_ |= limits_ != limits;
  limits_ = limits;
}

RetentionLog::Time RetentionLog::now(const ClockReading& clocks) {
  if (!anchor_) anchor_ = {clocks, clocks.wall};
  const auto& [then, time_then] = *anchor_;
  Time time = time_then;
  if (clocks.boot_id == then.boot_id && clocks.uptime >= then.uptime) {
    time += clocks.uptime - then.uptime;
  } else {
    // Only the wall clock knows how long the machine was off.
    is_settled_ = clocks.wall_is_settled();
    if (!is_settled_)
      return time + std::clamp(clocks.wall - then.wall, Duration::zero(), clocks.uptime);
    // If it was ahead of this clock before the reboot, it may still be.
    time = std::max(time, clocks.wall - std::max(then.wall - time_then, Duration::zero()));
    changed_ = true;
  }
  changed_ |= std::chrono::abs((clocks.wall - time) - (then.wall - time_then)) > tolerance;
  anchor_ = {clocks, time};
  return time;
}

RetentionLog::Time RetentionLog::written_at(const std::string& name,
                                            WallClock::time_point modified) const {
  const auto correction = corrections_.find(name);
  return correction == corrections_.end() ? modified : modified + correction->second;
}

void RetentionLog::note_written(const std::string& name, WallClock::time_point modified,
                                Time time) {
  if (!is_settled_) time += provisional;
  if (std::chrono::abs(time - written_at(name, modified)) <= tolerance) return;
  corrections_[name] = time - modified;
  changed_ = true;
}

void RetentionLog::forget_if(const std::function<bool(const std::string&)>& is_gone) {
  std::erase_if(corrections_, [&](const auto& entry) { return is_gone(entry.first); });
}

void RetentionLog::load() {
  std::ifstream input(file_);
  if (!input && (errno == EMFILE || errno == ENFILE)) throw_errno("read " + file_.string());
  const Json saved = Json::parse(input);
  if (saved.at("version") != format_version) return;
  limits_ = Retention{};
  if (saved.contains("keep_ns")) limits_->keep = duration_in(saved.at("keep_ns"));
  if (saved.contains("max_size")) limits_->max_size = saved.at("max_size").get<std::int64_t>();
  anchor_ = {{saved.at("boot_id").get<std::string>(), duration_in(saved.at("uptime_ns")),
              Time(duration_in(saved.at("wall_ns")))},
             Time(duration_in(saved.at("time_ns")))};
  for (const auto& [name, correction] : saved.at("corrections_ns").items()) {
    corrections_[name] = duration_in(correction);
  }
}

bool RetentionLog::has_file() const {
  std::error_code unknown;
  return exists(file_, unknown);
}

void RetentionLog::save() {
  changed_ = false;
  const auto& [clocks, time] = anchor_.value();
  Json saved{{"version", format_version},
             {"boot_id", clocks.boot_id},
             {"uptime_ns", clocks.uptime.count()},
             {"wall_ns", clocks.wall.time_since_epoch().count()},
             {"time_ns", time.time_since_epoch().count()},
             {"corrections_ns", Json::object()}};
  const auto& [keep, max_size] = limits_.value();
  if (keep) saved["keep_ns"] = keep->count();
  if (max_size) saved["max_size"] = *max_size;
  for (const auto& [name, correction] : corrections_) {
    saved["corrections_ns"][name] = correction.count();
  }
  AtomicFile replacement(file_, /*overwrite=*/true);
  replacement.open().append(saved.dump() + '\n');
  replacement.publish();
}

void RetentionLog::remove_file() const {
  std::error_code already_gone;
  std::filesystem::remove(file_, already_gone);
}

}  // namespace cutwater::output
