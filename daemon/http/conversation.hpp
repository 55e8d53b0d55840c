#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>

#include "daemon/http/message.hpp"
#include "daemon/http/wire.hpp"

namespace cutwater::daemon {

/// Owns one client's connection, and the thread that answers its requests. One other thread may
/// call it.
class Conversation {
 public:
  /// `routes` must outlive it.
  Conversation(int socket, std::string client_address, const std::optional<TlsContext>& tls,
               const Routes& routes);

  const std::string& client_address() const { return client_address_; }
  /// When the client connected, or last got a whole answer.
  Clock::time_point waiting_since() const { return waiting_since_; }
  bool is_streaming() const { return streaming_; }
  bool is_cut() const { return thread_.get_stop_token().stop_requested(); }
  bool is_over() const { return over_; }

  /// Disconnects the client, and returns at once.
  void cut() { thread_.request_stop(); }

 private:
  void run(const std::stop_token& stop);
  std::optional<std::string> next_head();
  void refuse(std::string_view status);
  /// Returns whether another request may follow.
  bool answer(const std::string& head, const std::stop_token& stop);
  void pour(const Response::Stream& stream);

  const std::string client_address_;
  const Routes& routes_;
  Wire wire_;
  std::string received_;
  std::atomic<Clock::time_point> waiting_since_ = Clock::now();
  std::atomic<bool> streaming_ = false;
  std::atomic<bool> over_ = false;
  std::jthread thread_;
};

}  // namespace cutwater::daemon
