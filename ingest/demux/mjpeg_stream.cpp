#include "ingest/demux/mjpeg_stream.hpp"

#include <algorithm>
#include <cstdlib>

extern "C" {
#include <libavformat/avio.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
}

#include "core/base/owned.hpp"
#include "core/settings/text.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view image_start = "\xff\xd8\xff";
constexpr unsigned start_marker = 0xd8;
constexpr unsigned end_marker = 0xd9;
constexpr std::size_t longest_part_headers = 1 << 10;
constexpr std::size_t largest_image = 32 << 20;

bool is_multipart(AVIOContext& response) {
  std::uint8_t* type = nullptr;
  av_opt_get(&response, "mime_type", AV_OPT_SEARCH_CHILDREN, &type);
  const Owned<std::uint8_t, av_free> owner(type);
  return type && lower_case(reinterpret_cast<const char*>(type)).starts_with("multipart/");
}

/// The first three bytes after any text.
std::string peek_past_text(AVIOContext& response) {
  std::string bytes;
  for (std::size_t read = 0; read < longest_part_headers && bytes.size() < 3; ++read) {
    const int byte = avio_r8(&response);
    if (avio_feof(&response)) break;
    const bool text = (byte >= ' ' && byte <= '~') || byte == '\r' || byte == '\n' || byte == '\t';
    if (!text || !bytes.empty()) bytes += static_cast<char>(byte);
  }
  avio_seek(&response, 0, SEEK_SET);
  return bytes;
}

/// Whether a length and that many bytes follow the marker. After a stuffed 0xff, a fill byte or a
/// restart marker, the image's data simply goes on.
bool starts_segment(unsigned marker) {
  return marker >= 0xc0 && marker != 0xff && (marker < 0xd0 || marker > end_marker);
}

}  // namespace

bool is_mjpeg_stream(AVIOContext& response) {
  const bool multipart = is_multipart(response);
  if (!multipart && avio_size(&response) > 0) return false;  // A file, or a snapshot.
  const std::string start = peek_past_text(response);
  // A multipart stream may start in the middle of an image. A few hold H.264 instead.
  return start == image_start || (multipart && !start.starts_with("\0\0"sv));
}

std::optional<std::string> JpegSplitter::next() {
  if (scanned_ == 0 && !find_start()) return std::nullopt;
  const std::optional<std::size_t> end = find_end();
  if (!end && buffer_.size() <= largest_image) return std::nullopt;
  std::string image = buffer_.substr(0, end.value_or(buffer_.size()));
  buffer_.erase(0, image.size());
  scanned_ = 0;
  return end ? std::optional(std::move(image)) : std::nullopt;
}

bool JpegSplitter::find_start() {
  const std::size_t start = std::min(buffer_.find(image_start), buffer_.size());
  const std::size_t headers_start = start - std::min(start, longest_part_headers);
  if (start == buffer_.size()) {
    buffer_.erase(0, headers_start);
    return false;
  }
  constexpr std::string_view field = "content-length:";
  const std::string headers = lower_case(buffer_.substr(headers_start, start - headers_start));
  const std::size_t at = headers.rfind(field);
  declared_size_ =
      at == std::string::npos ? 0 : std::strtoul(&headers[at + field.size()], nullptr, 10);
  buffer_.erase(0, start);
  scanned_ = 2;
  return true;
}

std::optional<std::size_t> JpegSplitter::find_end() {
  if (omits_end_marker_ && declared_size_ > 2) {
    if (buffer_.size() < declared_size_) return std::nullopt;
    omits_end_marker_ = buffer_.compare(declared_size_ - 2, 2, "\xff\xd9") != 0;
    return declared_size_;
  }
  while (scanned_ < buffer_.size()) {
    scanned_ = std::min(buffer_.find('\xff', scanned_), buffer_.size());
    if (scanned_ + 2 > buffer_.size()) break;
    const unsigned marker = AV_RB8(&buffer_[scanned_ + 1]);
    if (marker == end_marker) {
      omits_end_marker_ = false;
      return scanned_ + 2;
    }
    if (marker == start_marker) {  // The next image starts.
      const bool sized = declared_size_ > 2 && declared_size_ <= scanned_;
      omits_end_marker_ = sized;
      return sized ? declared_size_ : scanned_;
    }
    // Skipping segments whole passes over any thumbnail in them.
    if (starts_segment(marker) && scanned_ + 4 > buffer_.size()) break;
    scanned_ += starts_segment(marker) ? 2 + AV_RB16(&buffer_[scanned_ + 2]) : 1;
  }
  return std::nullopt;
}

}  // namespace cutwater::ingest
