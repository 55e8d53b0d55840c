#pragma once

#include <string>
#include <string_view>

namespace cutwater::ingest {

/// Where video comes from, with the credentials kept apart so that no message can carry them.
struct Address {
  enum class Kind {
    rtsp,     ///< rtsp and rtsps.
    network,  ///< http(s), srt and rtmp(s).
    device,   ///< /dev/videoN.
    file,
    standard_input,
  };

  /// Reads a URL, a path or `-`. A password in a URL may be raw or percent-encoded. Throws a
  /// UsageError, which never quotes `text`.
  static Address parse(std::string_view text);

  bool is_url() const { return kind == Kind::rtsp || kind == Kind::network; }
  /// The only form to show or log. Of a URL it has the scheme, the host and the port, because
  /// cameras put secrets anywhere in the rest.
  std::string shown() const;
  /// A library's message about this source, with every secret hidden.
  std::string scrubbed(std::string message) const;
  /// The URL with the credentials in it, as libavformat reads them.
  std::string with_credentials() const;

  /// Throws a UsageError if the protocol cannot carry these credentials.
  void check_credentials() const;

  bool operator==(const Address& other) const;

  Kind kind = Kind::file;
  std::string location;  ///< A path, or a URL less its `user:password@`.
  std::string user;
  std::string password;
  bool password_was_decoded = false;  ///< It stood in the URL, with percent-escapes.
};

}  // namespace cutwater::ingest
