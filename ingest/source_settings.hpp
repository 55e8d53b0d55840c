#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/settings/setting.hpp"
#include "ingest/address.hpp"
#include "ingest/decoding.hpp"

namespace cutwater::ingest {

/// `automatic` is TCP, or else whatever the camera can do.
enum class Transport { automatic, tcp, udp };

/// How to get one camera's video. A camera whose settings are unchanged need not reconnect.
struct SourceSettings {
  /// The keys of a camera that `read` looks at.
  static std::vector<std::string_view> keys();
  /// Leaves other keys to the caller. What `camera` lacks is taken from `defaults`.
  static SourceSettings read(const Setting& camera, const std::optional<Setting>& defaults = {});

  bool operator==(const SourceSettings&) const = default;

  Address address;
  Transport transport = Transport::automatic;  ///< For RTSP.
  DecoderChoice decoder = DecoderChoice::automatic;
  std::optional<Duration> stall_timeout;  ///< The silence that is an outage. Learned if unset.
  std::optional<double> max_fps;          ///< Frames beyond it are dropped as `rate`.
  bool loop = false;                      ///< Plays a file again at its end.
  std::filesystem::path ca_file;          ///< Trusted for TLS in place of the system's authorities.
  bool audio = false;  ///< Sound is read too. The observer decides this, not the config.
};

}  // namespace cutwater::ingest
