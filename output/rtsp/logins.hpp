#pragma once

#include <string>

#include <gst/rtsp/rtsp.h>

#include "core/net/login.hpp"

namespace cutwater::output {

/// The server's side of RTSP's logins: Digest with MD5 (RFC 2069, as cameras offer it) and Basic.
/// Any thread may call it.
class RtspLogins {
 public:
  RtspLogins();

  /// Adds the WWW-Authenticate headers for a client at that address.
  void challenge(GstRTSPMessage& response, const std::string& address) const;
  /// Whether the request proves that its sender knows this login.
  bool is_offered(const Login& login, GstRTSPMessage& request, const std::string& address) const;

 private:
  /// It depends on the address, so that an overheard answer is of no use from another.
  std::string nonce_for(const std::string& address) const;

  std::string secret_;
};

}  // namespace cutwater::output
