#pragma once

#include "core/net/url.hpp"
#include "output/kind.hpp"

namespace cutwater::output {

/// Publishes to another server, over RTSP, RTMP or SRT.
struct Push {
  static constexpr std::string_view name = "push";
  static constexpr bool uses_rtsp_server = false;

  /// It may hold a password or a stream key, so messages show only its scheme and server.
  Url url;

  static Push read(OutputEntry& entry);
  Claim claim(const OutputEntry& entry) const;
  std::unique_ptr<Sink> open(const SinkContext& context) const;
  bool operator==(const Push&) const = default;
};

}  // namespace cutwater::output
