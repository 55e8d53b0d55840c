#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "core/base/time.hpp"

namespace cutwater {

/// What a client of the RTSP or the HTTP server must know.
struct Login {
  std::string user;
  std::string password;

  /// Whether an Authorization header carries this login. The time taken tells nothing of it.
  bool is_offered_by(const std::string& authorization) const;
  bool operator==(const Login&) const = default;
};

/// Compares two secrets in a time that tells nothing of them.
bool equal_in_constant_time(std::string_view left, std::string_view right);

/// Slows the guessing of passwords, and refuses nobody. Any thread may call it.
class LoginThrottle {
 public:
  static constexpr std::chrono::seconds delay{1};

  /// When to answer a login from `address`. After a wrong password, the right one is delayed too.
  /// Otherwise a guesser would know from the delay alone that a guess was wrong.
  Clock::time_point answer_at(const std::string& address, bool right);

 private:
  std::mutex mutex_;
  std::map<std::string, Clock::time_point> held_until_;
};

}  // namespace cutwater
