// The head of a request to the HTTP server, with its login.

#include "core/net/login.hpp"
#include "daemon/http/exchange.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  const std::string text(input);
  const auto exchange = daemon::Exchange::of(
      text + "\r\n\r\n", [](const daemon::Request&) { return daemon::Response{.body = "ok"}; });
  require(exchange.reply.empty() ? !exchange.keeps_alive : exchange.reply.starts_with("HTTP/1.1 "));
  require(!Login{"a user", "whose password no fuzzer finds"}.is_offered_by(text));
}
