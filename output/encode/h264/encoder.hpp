#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/base/time.hpp"
#include "core/picture/picture.hpp"

/// cutwater's own H.264 encoder. docs/encoder.md explains its design.
namespace cutwater::h264 {

/// How many bits to spend: a constant `qp`, else a `bitrate`, else a constant `quality`.
struct Settings {
  Ratio frame_rate{25, 1};              ///< Nominal. It chooses the level, and is in the headers.
  std::optional<int> qp;                ///< 0 to 51. Keyframes get 3 less.
  std::optional<std::int64_t> bitrate;  ///< Bits a second, through a buffer of one second.
  int quality = 23;                     ///< On the scale of x264's CRF: lower is better.
  /// The most that `quality` may spend, in the same way as `bitrate`.
  std::optional<std::int64_t> max_bitrate;
};

/// A picture to encode. An odd last row or column is dropped. A change of size, colour tags or
/// aspect starts a new sequence, with a keyframe and new parameter sets.
struct Input {
  Picture picture;
  Duration time{};  ///< Stream time, by which a bitrate is spent.
  bool keyframe = false;
};

/// One encoded picture. Nothing is reordered or held back.
struct AccessUnit {
  /// The slice, in Annex B form.
  std::string bytes;
  /// The SPS and PPS, in Annex B form. The pointer stays the same for a whole sequence.
  std::shared_ptr<const std::string> parameter_sets;
  bool keyframe = false;
  int qp = 0;
};

/// Encodes host pictures on the calling thread, to the same bytes as a GPU does.
class CpuEncoder {
 public:
  explicit CpuEncoder(const Settings& settings);
  ~CpuEncoder();

  /// Throws Error for a picture under 2x2 or too large for H.264.
  AccessUnit encode(const Input& input);

  /// What a decoder makes of the last picture. The next `encode` may overwrite it.
  Picture reconstruction() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cutwater::h264
