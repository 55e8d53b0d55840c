#pragma once

#include "output/kind.hpp"

namespace cutwater::output {

/// Serves the camera on the shared RTSP server. Each viewer gets a pipeline of its own, so one that
/// is stuck holds up no other.
struct Rtsp {
  static constexpr std::string_view name = "rtsp";
  static constexpr bool uses_rtsp_server = true;

  /// Without a leading slash. The camera's name by default.
  std::string path;

  static Rtsp read(OutputEntry& entry);
  Claim claim(const OutputEntry& entry) const;
  std::unique_ptr<Sink> open(const SinkContext& context) const;
  bool operator==(const Rtsp&) const = default;
};

}  // namespace cutwater::output
