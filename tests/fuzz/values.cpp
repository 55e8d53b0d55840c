// Single values: quantities, colours, names, and those of --shard, --device and the listeners.

#include "core/settings/values.hpp"

#include "daemon/config/device_choice.hpp"
#include "daemon/config/listen_address.hpp"
#include "daemon/config/shard.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  using namespace std::chrono_literals;
  if (input.empty()) return;
  const Setting value = Setting::argument(std::string(input), "--flag");
  refusal([&] { require(read_duration(value, 1ms, 36500 * 24h) >= 1ms); });
  refusal([&] { require(read_bytes(value) > 0); });
  refusal([&] { require(read_bitrate(value) >= 10'000); });
  refusal([&] { require(read_window(value).width % 2 == 1); });
  refusal([&] { require(read_name(value).find('/') == std::string::npos); });
  refusal([&] { read_color(value); });
  refusal([&] { daemon::DeviceChoice::read(value); });
  refusal([&] {
    const auto shard = daemon::Shard::read(value);
    require(shard.index >= 0 && shard.index < shard.count);
  });
  refusal([&] {
    const auto address = daemon::ListenAddress::read(value);
    require(refusal([&] {
              const Setting again = Setting::argument(address.to_string(), "--flag");
              require(daemon::ListenAddress::read(again) == address);
            }).empty());
  });
}
