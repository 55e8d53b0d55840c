#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/time.hpp"
#include "pipeline/result.hpp"

namespace cutwater {
class Setting;
}

namespace cutwater::output {

/// `raw` is what `shm` carries; users choose between the other two.
enum class Codec { h264, mjpeg, raw };
enum class EncoderChoice { automatic, nvenc, software };

/// How pictures become packets. A camera's outputs with equal encodings share one encoder.
struct Encoding {
  View view = View::picture;
  Codec codec = Codec::h264;
  EncoderChoice encoder = EncoderChoice::automatic;
  /// Bits a second. Without it quality is constant.
  std::optional<std::int64_t> bitrate;
  /// Set for MJPEG that travels over RTP, which carries only some sizes.
  bool rtp_jpeg = false;

  bool operator==(const Encoding&) const = default;
};

/// Serves the camera on the shared RTSP server.
struct Rtsp {
  /// Without a leading slash. The camera's name by default.
  std::string path;

  bool operator==(const Rtsp&) const = default;
};

/// Writes segments of fragmented MP4.
struct Record {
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

  bool operator==(const Record&) const = default;
};

/// Publishes to another server.
struct Push {
  /// May hold a password or a stream key, so messages show `server` in its place.
  std::string url;
  /// `rtsp`, `rtsps`, `rtmp`, `rtmps` or `srt`.
  std::string scheme;
  /// The host and port.
  std::string server;

  bool operator==(const Push&) const = default;
};

/// Hands raw frames to GStreamer's shmsrc.
struct Shm {
  /// The control socket.
  std::filesystem::path path;

  bool operator==(const Shm&) const = default;
};

/// One item of a camera's `outputs`.
struct OutputSettings {
  /// The metric label. The kind's name by default.
  std::string name;
  Encoding encoding;
  std::variant<Rtsp, Record, Push, Shm> kind;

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
