// A whole config, as `check` reads it.

#include "daemon/config/config.hpp"

#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  const std::string message = refusal([&] {
    const daemon::Config config = daemon::read_config(Setting::parse(input, "c.yaml"));
    require(!config.cameras.empty());
    for (const auto& camera : config.cameras) {
      require(camera.name.find_first_of("/\\\"#+\n") == std::string::npos && camera.name != "..");
    }
  });
  require(message.empty() || message.starts_with("c.yaml:"));
}
