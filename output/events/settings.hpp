#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cutwater {
class Setting;
}

namespace cutwater::output {

struct EventFileSettings {
  std::filesystem::path path;
  /// A file that would outgrow this many bytes becomes `path`.1, replacing the one before.
  std::int64_t max_size = 10'000'000;

  bool operator==(const EventFileSettings&) const = default;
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

  bool operator==(const MqttSettings&) const = default;
};

/// A config's `events`.
struct EventSettings {
  std::optional<EventFileSettings> file;
  std::optional<MqttSettings> mqtt;

  static EventSettings read(const Setting& setting);
  bool operator==(const EventSettings&) const = default;
};

}  // namespace cutwater::output
