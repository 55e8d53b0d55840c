#pragma once

#include <string>
#include <string_view>

#include "tests/support/wait.hpp"

namespace cutwater::test {

/// Owns a TCP connection to a loopback port, for what proper clients would not send, or would not
/// leave open. For one thread.
class RawClient {
 public:
  /// Connects from `address`, which is any of 127.0.0.0/8, and sends `bytes`.
  explicit RawClient(int port, std::string_view bytes = "", const char* address = "127.0.0.1");
  ~RawClient();
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;

  /// False once the server has hung up.
  bool send(std::string_view bytes);
  /// All that has come so far.
  const std::string& heard();
  bool is_open();
  /// Waits until `text` has come.
  [[nodiscard]] bool hears(std::string_view text);
  /// Waits for an HTTP answer, and returns its status, or 0 if the server hangs up first.
  int status();
  /// Waits until the server hangs up.
  [[nodiscard]] bool is_dropped();

 private:
  int socket_;
  std::string heard_;
  bool open_ = true;
};

/// Each of `headers` ends with CR LF.
std::string get_request(const std::string& path, const std::string& headers = "");

}  // namespace cutwater::test
