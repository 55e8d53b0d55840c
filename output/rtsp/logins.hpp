#pragma once

#include <deque>
#include <string>

#include <gst/rtsp/rtsp.h>

#include "core/net/login.hpp"

namespace cutwater::output {

/// The server's side of RTSP's logins: Digest with MD5 (RFC 2069, as cameras offer it) and Basic.
/// A Digest nonce is good on one connection only, so that an overheard answer opens nothing. Each
/// call takes the connection's `nonce`, which starts empty. One thread at a time may call it.
class RtspLogins {
 public:
  /// `stale` is the right password with a nonce that is not the connection's.
  enum class Answer { wrong, stale, right };

  /// Adds the WWW-Authenticate headers that follow such an answer.
  void challenge(GstRTSPMessage& response, Answer answer, std::string& nonce);
  /// Whether a request for the stream at `path` proves that its sender knows this login.
  Answer check(const Login& login, GstRTSPMessage& request, const std::string& path,
               std::string& nonce);

 private:
  /// Some clients answer on a new connection, which then takes the nonce over.
  std::deque<std::string> unanswered_;
};

}  // namespace cutwater::output
