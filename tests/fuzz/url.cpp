// The URL of a camera, a push target or a broker.

#include "core/net/url.hpp"

#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  const auto parse = [](std::string_view text) {
    return Url::parse(text, {"rtsp", "rtmp", "srt", "mqtt"});
  };
  refusal([&] {
    const Url url = parse(input);
    require(!url.host.empty() && url.server().find('@') == std::string::npos);
  });
  Url query{.path = "?key=" + std::string(input)};
  require(query.take_parameter("key") && query.path.starts_with('?'));
  // Whatever is in a password, no part of it is taken for the host or repeated. A config has no
  // NUL.
  if (input.find('\0') != std::string_view::npos) return;
  const std::string message = refusal([&] {
    require(parse("rtsp://me:sesame" + std::string(input) + "@127.0.0.1/a").host == "127.0.0.1");
  });
  require(message.find("sesame") == std::string::npos);
}
