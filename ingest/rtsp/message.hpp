#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace cutwater::ingest {

/// A reply from a camera, or a request that the camera makes of us.
struct RtspMessage {
  /// The first value of a header, or an empty text. `name` is in lower case.
  std::string_view header(std::string_view name) const;

  bool succeeded() const { return status / 100 == 2; }

  std::string method;  ///< Empty in a reply.
  int status = 0;
  std::vector<std::pair<std::string, std::string>> headers;  ///< With names in lower case.
  std::string body;
};

/// An RTP or RTCP packet that travels on the RTSP connection.
struct InterleavedPacket {
  int channel = 0;
  std::string_view bytes;  ///< Valid until the parser is fed again.
};

/// Splits what a camera sends into messages and interleaved packets, and skips anything else.
class RtspParser {
 public:
  using Item = std::variant<RtspMessage, InterleavedPacket>;

  void feed(std::string_view bytes);
  /// None until more is fed. Throws if a message is too long, or comes from a web server.
  std::optional<Item> next();

 private:
  // Each of these returns false if it needs more bytes.
  bool read_start_line();
  bool read_header_line();

  std::string_view unread() const { return std::string_view(buffer_).substr(read_); }

  std::string buffer_;
  std::size_t read_ = 0;
  std::optional<RtspMessage> message_;  ///< The one whose start line has been read.
  std::size_t header_bytes_ = 0;
  std::optional<std::size_t> body_size_;  ///< Set once its headers have been read.
  bool after_garbage_ = false;
};

// Readers for the text of headers and session descriptions.

std::string_view trim(std::string_view text);
/// Returns what stands before the first of `separators`, trimmed, and removes both from `text`.
std::string_view take_until(std::string_view& text, std::string_view separators);
/// The whole number at the start of `text`.
std::optional<int> leading_number(std::string_view text);
/// The value of `name` in a list such as `a=1; b=2`, or an empty text. `name` is in lower case.
std::string_view find_parameter(std::string_view list, std::string_view name);

}  // namespace cutwater::ingest
