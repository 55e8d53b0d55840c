#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/base/time.hpp"

namespace cutwater {
class Setting;
}

namespace cutwater::output {

struct EventFileSettings {
  std::filesystem::path path;
  /// A file that would outgrow this many bytes becomes `rotated_path`, replacing the one before.
  std::int64_t max_size = 10'000'000;

  std::string rotated_path() const { return path.string() + ".1"; }
  bool operator==(const EventFileSettings&) const = default;
};

struct SnapshotSettings {
  std::filesystem::path dir;
  std::optional<Duration> keep;
  std::optional<std::int64_t> max_size;
  /// Keeps apart the files of shards that share the folder.
  std::string name_suffix;

  bool operator==(const SnapshotSettings&) const = default;
};

struct MqttSettings {
  std::string host;
  int port = 1883;
  bool tls = false;
  /// The system's certificates by default.
  std::optional<std::filesystem::path> ca_file;
  std::optional<std::string> user;
  std::optional<std::string> password;
  /// The last part of the status topic. The host's name by default; shards must each add to it.
  std::string instance;
  bool home_assistant = false;  ///< Whether to announce the cameras by its MQTT discovery.

  bool operator==(const MqttSettings&) const = default;
};

/// A config's `events`.
struct EventSettings {
  std::optional<EventFileSettings> file;
  std::optional<MqttSettings> mqtt;
  std::optional<SnapshotSettings> snapshots;

  static EventSettings read(const Setting& setting);
  /// Whether anything takes the picture of a motion.
  bool needs_pictures() const { return snapshots || (mqtt && mqtt->home_assistant); }
  bool operator==(const EventSettings&) const = default;
};

}  // namespace cutwater::output
