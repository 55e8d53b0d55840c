#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/settings/setting.hpp"
#include "ingest/address.hpp"

namespace cutwater::ingest {

enum class Transport { tcp, udp };

/// Software takes over what NVDEC cannot decode under both `automatic` and `nvdec`.
enum class DecoderChoice { automatic, nvdec, software };

/// How to get one camera's video. A camera whose settings are unchanged need not reconnect.
struct SourceSettings {
  /// The keys of a camera that `read` looks at.
  static std::vector<std::string_view> keys();
  /// Leaves other keys to the caller. What `camera` lacks is taken from `defaults`.
  static SourceSettings read(const Setting& camera, const std::optional<Setting>& defaults = {});

  bool operator==(const SourceSettings&) const = default;

  Address address;
  Transport transport = Transport::tcp;  ///< For RTSP.
  DecoderChoice decoder = DecoderChoice::automatic;
  Duration stall_timeout = std::chrono::seconds(3);  ///< The silence that counts as an outage.
  std::optional<double> max_fps;                     ///< Frames beyond it are dropped as `rate`.
  bool loop = false;                                 ///< Plays a file again at its end.
  std::filesystem::path ca_file;  ///< Trusted for TLS in place of the system's authorities.
};

}  // namespace cutwater::ingest
