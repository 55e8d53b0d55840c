#pragma once

namespace cutwater::test {

/// A loopback port that is free now, and that this process has not been given before.
int free_port();

/// Whether something accepts TCP connections on that loopback port.
bool is_listening(int port);

/// Owns a loopback port on which connections open and then hear nothing.
class SilentListener {
 public:
  SilentListener();
  ~SilentListener();
  SilentListener(const SilentListener&) = delete;
  SilentListener& operator=(const SilentListener&) = delete;

  int port() const { return port_; }
  /// Whether anyone has connected.
  bool was_called() const;

 private:
  int socket_;
  int port_;
};

}  // namespace cutwater::test
