#include "output/events/settings.hpp"

#include <fstream>

#include <glib.h>

#include "core/net/url.hpp"
#include "core/settings/values.hpp"

namespace cutwater::output {
namespace {

constexpr int mqtts_port = 8883;
constexpr std::int64_t smallest_file = 1000;

EventFileSettings read_file(const Setting& setting) {
  if (!setting.is_map()) return {.path = setting.path()};
  setting.allow_keys({"path", "max_size"});
  EventFileSettings file{.path = setting.require("path").path()};
  if (const auto max_size = setting.find("max_size")) {
    file.max_size = read_bytes(*max_size);
    if (file.max_size < smallest_file) max_size->fail("must be at least 1kB");
  }
  return file;
}

SnapshotSettings read_snapshots(const Setting& setting) {
  using namespace std::chrono_literals;
  if (!setting.is_map()) return {.dir = setting.path()};
  setting.allow_keys({"dir", "keep", "max_size"});
  SnapshotSettings snapshots{.dir = setting.require("dir").path()};
  if (const auto keep = setting.find("keep"))
    snapshots.keep = read_duration(*keep, 1s, 36500 * 24h);
  if (const auto max_size = setting.find("max_size")) snapshots.max_size = read_bytes(*max_size);
  return snapshots;
}

void read_login(const Setting& setting, const Url& url, MqttSettings& mqtt) {
  const auto user = setting.find("user");
  const auto password = read_secret(setting, "password");
  if ((user && !url.user.empty()) || (password && !url.password.empty())) {
    setting.fail("give the user and the password in the URL or beside it, not both");
  }
  if (user || !url.user.empty()) mqtt.user = user ? user->text() : url.user;
  mqtt.password = url.password.empty() ? password : url.password;
  if (mqtt.password && !mqtt.user) setting.fail("a password needs a user");
}

MqttSettings read_mqtt(const Setting& setting) {
  setting.allow_keys(
      {"url", "user", "password", "password_file", "ca_file", "instance", "discovery"});
  const Setting written = setting.require("url");
  const Url url = Url::read(written.text(), {"mqtt", "mqtts"}, written);
  MqttSettings mqtt{.host = url.host, .tls = url.scheme == "mqtts"};
  mqtt.port = url.port.value_or(mqtt.tls ? mqtts_port : mqtt.port);
  read_login(setting, url, mqtt);
  if (const auto ca_file = setting.find("ca_file")) {
    if (!mqtt.tls) ca_file->fail("applies only to an mqtts:// URL");
    mqtt.ca_file = ca_file->path();
    if (!std::ifstream(*mqtt.ca_file)) ca_file->fail("cannot read " + mqtt.ca_file->string());
  }
  const auto instance = setting.find("instance");
  mqtt.instance = instance ? read_name(*instance) : g_get_host_name();
  if (const auto discovery = setting.find("discovery")) {
    mqtt.home_assistant = discovery->choice<bool>({{"homeassistant", true}, {"none", false}});
  }
  return mqtt;
}

}  // namespace

EventSettings EventSettings::read(const Setting& setting) {
  setting.allow_keys({"file", "mqtt", "snapshots"});
  EventSettings events;
  if (const auto file = setting.find("file")) events.file = read_file(*file);
  if (const auto mqtt = setting.find("mqtt")) events.mqtt = read_mqtt(*mqtt);
  if (const auto snapshots = setting.find("snapshots")) {
    events.snapshots = read_snapshots(*snapshots);
  }
  return events;
}

}  // namespace cutwater::output
