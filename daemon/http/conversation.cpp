#include "daemon/http/conversation.hpp"

#include "core/base/log.hpp"
#include "daemon/http/exchange.hpp"

namespace cutwater::daemon {
namespace {

constexpr std::size_t max_head_bytes = 32 << 10;
/// How `https://` begins, on a port without TLS. No blank line would ever follow.
constexpr std::string_view tls_greeting = "\x16\x03";
constexpr std::chrono::seconds time_to_ask{10};
constexpr std::chrono::seconds time_to_read{30};

}  // namespace

Conversation::Conversation(int socket, std::string client_address,
                           const std::optional<TlsContext>& tls, const Routes& routes)
    : client_address_(std::move(client_address)),
      routes_(routes),
      wire_(socket, tls),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Conversation::run(const std::stop_token& stop) {
  const std::stop_callback cut(stop, [this] { wire_.cut(); });
  try {
    while (const auto head = next_head()) {
      if (!answer(*head, stop)) break;
      waiting_since_ = Clock::now();
    }
  } catch (const std::exception& error) {
    static log::Throttle failures;
    failures.write(log::Level::error, fmt::format("HTTP: an answer broke off: {}", error.what()));
  }
  wire_.close_gently();
  over_ = true;
}

std::optional<std::string> Conversation::next_head() {
  constexpr std::string_view blank_line = "\r\n\r\n";
  const auto deadline = Clock::now() + time_to_ask;
  std::size_t end = 0;
  while ((end = received_.find(blank_line)) > max_head_bytes) {
    if (received_.size() > max_head_bytes) {
      refuse("431 Request Header Fields Too Large");
      return std::nullopt;
    }
    if (received_.starts_with(tls_greeting)) {
      refuse("400 Bad Request");
      return std::nullopt;
    }
    if (!wire_.receive(received_, deadline)) {
      if (!received_.empty()) refuse("408 Request Timeout");
      return std::nullopt;
    }
  }
  std::string head = received_.substr(0, end + blank_line.size());
  received_.erase(0, head.size());
  return head;
}

void Conversation::refuse(std::string_view status) {
  wire_.send(fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", status),
             Clock::now() + time_to_read);
}

bool Conversation::answer(const std::string& head, const std::stop_token& stop) {
  const Exchange exchange = Exchange::of(head, [&](Request request) {
    request.client_address = client_address_;
    request.abandoned = stop;
    return routes_(request);
  });
  if (!wire_.send(exchange.reply, Clock::now() + time_to_read)) return false;
  if (exchange.stream) pour(exchange.stream);
  return exchange.keeps_alive;
}

void Conversation::pour(const Response::Stream& stream) {
  streaming_ = true;
  while (!wire_.client_has_left()) {
    const auto part = stream();
    if (!part || !wire_.send(*part, Clock::now() + time_to_read)) break;
  }
  streaming_ = false;
}

}  // namespace cutwater::daemon
