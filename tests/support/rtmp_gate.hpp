#pragma once

#include <string>
#include <thread>

namespace cutwater::test {

/// An RTMP server on a free loopback port that knows nothing but Adobe's login. It turns every
/// client away, and one with the right password with the words in `welcome`.
class RtmpGate {
 public:
  static constexpr const char* welcome = "the login is right";

  RtmpGate(const std::string& user, const std::string& password);

  int port() const { return port_; }

 private:
  int port_;
  std::jthread thread_;
};

}  // namespace cutwater::test
