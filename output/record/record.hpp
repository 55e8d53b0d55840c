#pragma once

#include <filesystem>

#include "media/packet.hpp"
#include "output/kind.hpp"

namespace cutwater::output {

/// Writes segments of fragmented MP4.
struct Record {
  static constexpr std::string_view name = "record";
  static constexpr bool uses_rtsp_server = false;

  enum class When { always, motion };

  std::filesystem::path dir;
  Duration segment = std::chrono::seconds(60);
  /// Segments that ended longer ago are deleted.
  std::optional<Duration> keep;
  /// The oldest segments are deleted to stay under this many bytes.
  std::optional<std::int64_t> max_size;
  When when = When::always;
  Duration before = std::chrono::seconds(5);
  Duration after = std::chrono::seconds(10);
  /// With `motion`, the zones that start it.
  ZoneBits zones = ~ZoneBits{0};

  static Record read(OutputEntry& entry);
  Claim claim(const OutputEntry& entry) const;
  std::unique_ptr<Sink> open(const SinkContext& context) const;
  bool operator==(const Record&) const = default;
};

/// How the names of an output's segments start.
inline std::string segment_prefix(const std::string& camera, const std::string& output) {
  return camera + '_' + output + '_';
}

}  // namespace cutwater::output
