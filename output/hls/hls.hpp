#pragma once

#include "output/kind.hpp"

namespace cutwater::output {

/// Serves the camera over HTTP Live Streaming, at /hls/PATH/index.m3u8 on the HTTP server.
struct Hls {
  static constexpr std::string_view name = "hls";
  static constexpr bool uses_rtsp_server = false;

  /// Without a leading slash. The camera's name by default.
  std::string path;

  static Hls read(OutputEntry& entry);
  Claim claim(const OutputEntry& entry) const;
  std::unique_ptr<Sink> open(const SinkContext& context) const;
  bool operator==(const Hls&) const = default;
};

}  // namespace cutwater::output
