// The URL of a push target or a broker.

#include "output/url.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  const auto read = [](const std::string& url) {
    const Setting setting = Setting::argument(url, "url");
    return output::read_server_url(setting.text(), {"rtsp", "rtmp", "srt", "mqtt"}, setting);
  };
  refusal([&] { require(!read(std::string(input)).host.empty()); });
  std::string url = "srt://127.0.0.1:1?key=" + std::string(input);
  require(output::take_parameter(url, "key") && url.starts_with("srt://127.0.0.1:1?"));
  // Whatever is in a password, no part of it is taken for the host or repeated.
  const std::string message = refusal([&] {
    require(read("rtsp://me:sesame" + std::string(input) + "@127.0.0.1/a").host == "127.0.0.1");
  });
  require(message.find("sesame") == std::string::npos);
}
