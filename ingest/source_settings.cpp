#include "ingest/source_settings.hpp"

#include <fstream>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/values.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

Address read_address(const Setting& source) {
  const std::string text = source.text();
  Address address;
  try {
    address = Address::parse(text);
  } catch (const UsageError& error) {
    source.fail(error.what());
  }
  if (address.kind == Address::Kind::file && address.location == text) {
    address.location = source.path();
  }
  return address;
}

/// A camera's own credentials, in its URL or beside it, replace the defaults.
void read_credentials(Address& address, const Setting& camera,
                      const std::optional<Setting>& defaults) {
  const auto read = [&](std::string& value, std::string_view name, const auto& read_from) {
    std::optional<std::string> given = read_from(camera);
    if (given && !value.empty() && *given != value) {
      camera.fail(fmt::format("the source's URL has another {} in it; give only one", name));
    }
    if (!given && value.empty() && defaults) given = read_from(*defaults);
    if (given && address.is_url()) value = *given;
  };
  read(address.user, "user", [](const Setting& map) {
    const auto user = map.find("user");
    return user ? std::optional(user->text()) : std::nullopt;
  });
  read(address.password, "password",
       [](const Setting& map) { return read_secret(map, "password"); });
  if (address.user.empty() && !address.password.empty() && !address.location.starts_with("srt:")) {
    camera.fail("a password needs a `user`");
  }
  try {
    address.check_credentials();
  } catch (const UsageError& error) {
    camera.fail(error.what());
  }
}

std::filesystem::path read_ca_file(const Setting& setting) {
  std::filesystem::path file = std::filesystem::absolute(setting.path());
  if (std::ifstream(file).peek() == EOF) {
    setting.fail(fmt::format("{} is missing, unreadable or empty", file.string()));
  }
  return file;
}

}  // namespace

std::vector<std::string_view> SourceSettings::keys() {
  return {"source",  "user",          "password", "password_file", "transport",
          "decoder", "stall_timeout", "max_fps",  "loop",          "ca_file"};
}

SourceSettings SourceSettings::read(const Setting& camera, const std::optional<Setting>& defaults) {
  const auto find = [&](std::string_view key) {
    const auto own = camera.find(key);
    return own || !defaults ? own : defaults->find(key);
  };
  const auto source = find("source");
  SourceSettings settings{.address = read_address(source ? *source : camera.require("source"))};
  read_credentials(settings.address, camera, defaults);
  if (const auto value = find("transport")) {
    settings.transport = value->choice<Transport>(
        {{"auto", Transport::automatic}, {"tcp", Transport::tcp}, {"udp", Transport::udp}});
  }
  if (const auto value = find("decoder")) {
    settings.decoder = value->choice<DecoderChoice>({{"auto", DecoderChoice::automatic},
                                                     {"nvdec", DecoderChoice::nvdec},
                                                     {"software", DecoderChoice::software}});
  }
  if (const auto value = find("stall_timeout")) {
    settings.stall_timeout = read_duration(*value, 100ms, 1h);
  }
  if (const auto value = find("max_fps")) settings.max_fps = value->number(0.01, 1000);
  if (const auto value = find("loop")) settings.loop = value->flag();
  if (const auto value = find("ca_file")) settings.ca_file = read_ca_file(*value);
  return settings;
}

}  // namespace cutwater::ingest
