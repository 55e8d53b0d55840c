#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ingest/rtsp/message.hpp"

namespace cutwater::ingest {

/// Answers a camera's Basic or Digest challenge (RFC 7617 and RFC 7616).
class Authenticator {
 public:
  Authenticator(std::string user, std::string password, bool basic_allowed = true)
      : user_(std::move(user)), password_(std::move(password)), basic_allowed_(basic_allowed) {}

  /// Takes the challenge of a 401 reply, and says whether to repeat the request. That is false if
  /// the password seems wrong, because cameras lock an account after a few wrong ones. Throws if
  /// no challenge can be answered.
  bool take_challenge(const RtspMessage& reply);
  /// Takes any other reply.
  void note_accepted(const RtspMessage& reply);

  /// Whether a password is being sent that the camera has not yet accepted.
  bool is_on_trial() const { return !challenge_.scheme.empty() && !accepted_; }

  /// The Authorization line for a request. It is empty until there has been a challenge.
  std::string header_for(std::string_view method, std::string_view uri);

  struct Challenge {
    std::string scheme;                             ///< In lower case.
    std::map<std::string, std::string> parameters;  ///< With names in lower case.

    std::string get(const std::string& name) const;
  };

 private:
  std::string digest_for(std::string_view method, std::string_view uri);

  std::string user_;
  std::string password_;
  bool basic_allowed_;
  Challenge challenge_;
  unsigned nonce_uses_ = 0;
  bool accepted_ = false;  ///< The camera has taken the password since its last challenge.
  bool renewed_ = false;   ///< The last challenge replaced one that had been answered.
};

}  // namespace cutwater::ingest
