#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "media/packet.hpp"
#include "output/settings.hpp"

namespace cutwater::output {

/// Where one output keeps its recordings.
struct Recording {
  std::string output;
  std::filesystem::path dir;
  std::string prefix;
  ZoneBits zones = 0;  ///< Those whose motion it records.
  bool is_unredacted = false;
};

/// Those of a camera's outputs that record. Recordings of the mask come last.
std::vector<Recording> recordings_of(const std::string& camera,
                                     const std::vector<OutputSettings>& outputs);

/// The zones whose motion is in a recording that is served without being named.
ZoneBits playable_zones(const std::string& camera, const std::vector<OutputSettings>& outputs);

/// Joins the segments between two times into one fragmented MP4, piece by piece and without
/// re-encoding. It starts at the last keyframe before `from`, and closes up any gaps. One thread at
/// a time may call it.
class ClipJoiner {
 public:
  /// Null if nothing was recorded between those times.
  static std::unique_ptr<ClipJoiner> open(const Recording& recording, WallClock::time_point from,
                                          WallClock::time_point to);
  ~ClipJoiner();

  /// The next bytes of the file, or none at its end. Throws if the video's codec changes.
  std::optional<std::string> next();

 private:
  class Impl;

  explicit ClipJoiner(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace cutwater::output
