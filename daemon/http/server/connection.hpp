#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "core/base/time.hpp"
#include "daemon/http/server/protocol.hpp"
#include "daemon/http/server/socket.hpp"

namespace cutwater::daemon {

/// Answers one client's requests in turn. Its operations in progress keep it alive. For the
/// server's thread alone.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  /// What the connections of one server share.
  struct Shared {
    std::shared_ptr<boost::asio::io_context> io;
    HttpHandler handler;
    /// Called when a connection becomes a viewer's.
    std::function<void(const HttpConnection&)> on_reclassified;
  };

  /// `shared` must outlive it.
  HttpConnection(boost::asio::ip::tcp::socket socket, std::string client_address,
                 const std::optional<TlsContext>& tls, const Shared& shared);

  void start();
  /// Disconnects the client at once.
  void close();

  const std::string& client_address() const { return client_address_; }
  /// When the client connected, or last got a whole response.
  Clock::time_point waiting_since() const { return waiting_since_; }
  bool is_streaming() const { return static_cast<bool>(response_.stream); }
  bool is_viewer() const { return is_viewer_; }
  bool is_closed() const { return is_closed_; }

 private:
  using Member = void (HttpConnection::*)();

  void await_request();
  void read_request();
  void on_request_timeout();
  void respond(HttpResponse response);
  void poll_deferred();
  void poll_stream();
  void send_part(std::string head, HttpBody part, Member next);
  void send(std::string before, HttpBody body, std::string_view after, Member next);
  void end_response();

  /// Calls `work` where the response asks for, and then `next` with its result on this thread.
  template <class Work, class Next>
  void call_route(Work work, Next next);
  /// Goes on with `next` after a wake-up, or a second.
  void suspend(Member next);
  void wake();
  /// Calls `next` after that long, unless the timer has been set again.
  void set_timer(Duration delay, Member next);
  void clear_timer();

  const Shared& shared_;
  const std::string client_address_;
  HttpSocket socket_;
  boost::asio::steady_timer timer_;
  Clock::time_point waiting_since_ = Clock::now();
  bool is_viewer_ = false;
  std::atomic<bool> is_closed_ = false;  ///< The pools' threads read it too.

  std::array<char, 4096> read_buffer_{};
  std::string input_;
  std::optional<RequestParser> parser_;
  bool is_late_ = false;  ///< The time to send a request has run out.
  ParsedRequest parsed_;

  HttpResponse response_;
  Member resume_ = nullptr;  ///< Set while suspended.
  bool is_woken_ = false;    ///< A wake-up has come since the route was last called.
  std::string sending_before_;
  HttpBody sending_body_;
};

}  // namespace cutwater::daemon
