#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "output/hls/hls.hpp"
#include "output/push/push.hpp"
#include "output/record/record.hpp"
#include "output/rtsp/rtsp.hpp"
#include "output/shm/shm.hpp"
#include "stages/stages.hpp"

namespace cutwater::output {

template <OutputKind... Kinds>
using OneOf = std::variant<Kinds...>;

/// The table of output kinds. Nothing outside a kind's own folder names it but this line.
using AnyKind = OneOf<Rtsp, Hls, Record, Push, Shm>;

/// What an output does to the camera's pictures before they are encoded.
struct BranchSettings {
  Stages stages;
  std::optional<double> max_fps;

  bool operator==(const BranchSettings&) const = default;
};

/// One item of a camera's `outputs`.
struct OutputSettings {
  /// The metric label. The kind's name by default.
  std::string name;
  Encoding encoding;
  AnyKind kind;
  /// Where viewers find it, as `auth` names it. Empty if it has no viewers who log in.
  std::string served_path;
  BranchSettings branch;
  bool audio = false;
  /// It shows what the camera's stages would hide.
  bool unredacted = false;

  bool uses_rtsp_server() const;
  bool operator==(const OutputSettings&) const = default;
};

/// What reading a camera's outputs needs to know of it.
struct CameraOutline {
  std::string name;
  Stages stages;
  std::vector<Zone> zones;
  /// For the config's `defaults`, whose outputs may name the zones of any camera.
  bool has_any_zone = false;
};

/// Reads the `outputs` of one config's cameras, and refuses two that claim the same name,
/// path, socket, push target or recordings. Use one reader for each reading of a config.
class OutputsReader {
 public:
  std::vector<OutputSettings> read(const Setting& list, const CameraOutline& camera);

 private:
  std::map<std::string, std::string> claimed_by_;
};

}  // namespace cutwater::output
