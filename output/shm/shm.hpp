#pragma once

#include <filesystem>

#include "output/kind.hpp"

namespace cutwater::output {

/// Hands raw frames to GStreamer's shmsrc.
struct Shm {
  static constexpr std::string_view name = "shm";
  static constexpr bool uses_rtsp_server = false;

  /// The control socket.
  std::filesystem::path path;

  static Shm read(OutputEntry& entry);
  Claim claim(const OutputEntry& entry) const;
  std::unique_ptr<Sink> open(const SinkContext& context) const;
  bool operator==(const Shm&) const = default;
};

}  // namespace cutwater::output
