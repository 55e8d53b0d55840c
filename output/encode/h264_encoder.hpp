#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "output/encode/encoder.hpp"

namespace cutwater::output {

/// A live stream puts delay and CPU time first; a file, quality.
enum class H264Use { live, file };

/// Drops the last row or column of an odd size.
class H264Encoder : public Encoder {
 public:
  /// Ends the stream, and returns the packets that a file's encoder has held back.
  virtual std::vector<Packet> drain() = 0;
};

/// With `automatic`, NVENC is used if there is a `cuda_device` and it opens there, else x264.
std::unique_ptr<H264Encoder> make_h264_encoder(const Encoding& encoding, H264Use use,
                                               std::optional<int> cuda_device);

}  // namespace cutwater::output
