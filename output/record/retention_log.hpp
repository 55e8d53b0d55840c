#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/base/time.hpp"

namespace cutwater::output {

/// When an output's files are deleted.
struct Retention {
  /// Files that were last written longer ago are deleted.
  std::optional<Duration> keep;
  /// The oldest files are deleted to stay under this many bytes.
  std::optional<std::int64_t> max_size;

  bool is_limited() const { return keep || max_size; }
  bool operator==(const Retention&) const = default;
};

/// The machine's clocks at one moment.
struct ClockReading {
  std::string boot_id;
  Duration uptime{};  ///< Nobody can set it, unlike `wall`.
  WallClock::time_point wall;

  static ClockReading now();
  /// A machine may boot with any time, but after some minutes NTP has set its clock.
  bool wall_is_settled() const;
};

using ReadClocks = std::function<ClockReading()>;

/// What must outlive the daemon for one output's files to be deleted on time and never early: their
/// limits, and a clock that does not step. One thread at a time may call it.
///
/// That clock starts at the wall clock's time and then advances with the uptime. A file's age is
/// measured from its modification time, plus a correction if the two clocks differed back then.
class RetentionLog {
 public:
  using Time = WallClock::time_point;

  /// Starts empty if the file is missing or damaged. Throws if no descriptor is free to read it.
  explicit RetentionLog(std::filesystem::path file);

  /// None if nothing was loaded or set.
  const std::optional<Retention>& limits() const { return limits_; }
  void set_limits(const Retention& limits);

  /// The time on this log's clock.
  Time now(const ClockReading& clocks);
  /// False soon after a reboot, while `now` leaves out the time for which the machine was off.
  bool is_settled() const { return is_settled_; }
  /// When the file of that name and modification time was last written, on this log's clock.
  Time written_at(const std::string& name, WallClock::time_point modified) const;
  /// Notes that the file was last written at `time`, whatever its modification time says. Until the
  /// clock is settled, it is dated in the future, and must be noted again then.
  void note_written(const std::string& name, WallClock::time_point modified, Time time);
  void forget_if(const std::function<bool(const std::string& name)>& is_gone);

  bool has_unsaved_changes() const { return changed_; }
  bool has_file() const;
  /// Throws an Error if it cannot.
  void save();
  void remove_file() const;

 private:
  /// A moment at which this log's clock was compared with the machine's.
  struct Anchor {
    ClockReading clocks;
    Time time;
  };

  void load();

  std::filesystem::path file_;
  std::optional<Retention> limits_;
  std::optional<Anchor> anchor_;
  std::map<std::string, Duration> corrections_;
  bool is_settled_ = true;
  bool changed_ = false;
};

}  // namespace cutwater::output
