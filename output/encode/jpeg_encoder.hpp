#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/picture/picture.hpp"

namespace cutwater::output {

struct JpegOptions {
  /// 1 to 100, as in libjpeg.
  int quality = 80;
  /// A picture with a longer side is shrunk by the smallest whole factor that makes it fit.
  int max_side = max_picture_side;
  /// The last rows and columns are dropped to make each side a multiple of this.
  int side_multiple = 1;
};

/// Makes baseline JPEG files, converting colours to JPEG's full-range BT.601. One thread at a time
/// may call it.
class JpegEncoder {
 public:
  /// nvJPEG on that GPU if the library is installed, else FFmpeg's encoder.
  static std::unique_ptr<JpegEncoder> open(std::optional<int> cuda_device);
  /// Where the pictures for `open(cuda_device)` must lie.
  static Memory memory(std::optional<int> cuda_device);

  virtual ~JpegEncoder() = default;

  /// `nvjpeg` or `mjpeg`.
  virtual const char* name() const = 0;
  /// The file's bytes.
  virtual std::string encode(const Picture& picture, const JpegOptions& options) = 0;
};

}  // namespace cutwater::output
