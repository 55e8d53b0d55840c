#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/picture/geometry.hpp"

namespace cutwater::ingest {

/// One payload format of one `m=` section in a session description.
struct SdpTrack {
  int section = 0;    ///< Counted from 0. A section that lists several formats gives several.
  std::string media;  ///< `video`, `audio`...
  int payload_type = 0;
  std::string encoding;  ///< In lower case, such as `h264`. Empty if unknown.
  int clock_rate = 90'000;
  int channels = 1;
  bool send_only = false;
  std::string parameters;  ///< What `a=fmtp` says.
  std::string control;     ///< Its URL, which may be relative.
  std::string crypto;      ///< What `a=crypto` says, if the track is encrypted.
  std::string address;     ///< With `port`, where it is sent if by multicast.
  int port = 0;
  Size size;  ///< Given only for JPEG that is too large for RTP's own header.
};

struct SessionDescription {
  /// Skips the lines that it cannot read, because many cameras write some.
  static SessionDescription parse(std::string_view text);

  std::string control;  ///< The URL of the whole session, if one is given.
  std::vector<SdpTrack> tracks;
};

/// Decodes a list such as `sprop-parameter-sets`, and leaves out what is not Base64.
std::vector<std::string> decode_base64_list(std::string_view list);

}  // namespace cutwater::ingest
