#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "output/push/push.hpp"
#include "output/record/record.hpp"
#include "output/rtsp/rtsp.hpp"
#include "output/shm/shm.hpp"

namespace cutwater::output {

template <OutputKind... Kinds>
using OneOf = std::variant<Kinds...>;

/// The table of output kinds. Nothing outside a kind's own folder names it but this line.
using AnyKind = OneOf<Rtsp, Record, Push, Shm>;

/// One item of a camera's `outputs`.
struct OutputSettings {
  /// The metric label. The kind's name by default.
  std::string name;
  Encoding encoding;
  AnyKind kind;

  bool uses_rtsp_server() const;
  bool operator==(const OutputSettings&) const = default;
};

/// Reads the `outputs` of one config's cameras, and refuses two that claim the same name, RTSP
/// path, socket, push target or recordings. Use one reader for each reading of a config.
class OutputsReader {
 public:
  /// `has_mask` says whether the camera's stages make one, as `view: mask` and `when: motion` need.
  std::vector<OutputSettings> read(const Setting& list, const std::string& camera, bool has_mask);

 private:
  std::map<std::string, std::string> claimed_by_;
};

}  // namespace cutwater::output
