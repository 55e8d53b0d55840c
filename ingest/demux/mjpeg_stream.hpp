#pragma once

#include <optional>
#include <string>
#include <string_view>

struct AVIOContext;

namespace cutwater::ingest {

/// Whether an HTTP response is a camera's series of JPEG images. It leaves the body unread.
bool is_mjpeg_stream(AVIOContext& response);

/// Finds the images in such a response by JPEG's own markers, and gives each at its last byte.
/// Cameras get the MIME boundaries and headers between the images wrong in every way.
class JpegSplitter {
 public:
  void feed(std::string_view bytes) { buffer_.append(bytes); }
  /// None until more is fed.
  std::optional<std::string> next();

 private:
  bool find_start();
  std::optional<std::size_t> find_end();

  std::string buffer_;             ///< Starts with the image, once `scanned_` is above 0.
  std::size_t scanned_ = 0;        ///< The next marker is at or after this.
  std::size_t declared_size_ = 0;  ///< The part's Content-Length, if it has one.
  bool omits_end_marker_ = false;  ///< The camera's last image had none.
};

}  // namespace cutwater::ingest
