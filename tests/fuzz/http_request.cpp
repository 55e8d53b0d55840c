// Requests to the HTTP server as they come off a socket, and their logins.

#include "core/net/login.hpp"
#include "daemon/http/server/protocol.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  const std::string text = std::string(input) + "\r\n\r\n";
  std::string whole = text;
  const auto parsed = daemon::RequestParser().parse(whole);
  if (parsed) {
    require(!parsed->refusal || !parsed->keeps_alive);
    require(format_head(parsed->refusal.value_or(daemon::HttpResponse{}), *parsed)
                .starts_with("HTTP/1.1 "));
  }

  // How the bytes are split between reads must not change what is accepted.
  daemon::RequestParser parser;
  std::string pending = text.substr(0, text.size() / 2);
  auto in_halves = parser.parse(pending);
  if (!in_halves) in_halves = parser.parse(pending += text.substr(text.size() / 2));
  if (parsed && !parsed->refusal) {
    require(in_halves && in_halves->request.path == parsed->request.path &&
            in_halves->request.headers == parsed->request.headers);
  }

  require(!Login{"a user", "whose password no fuzzer finds"}.is_offered_by(text));
}
