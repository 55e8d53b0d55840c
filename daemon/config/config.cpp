#include "daemon/config/config.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/settings/values.hpp"
#include "daemon/config/listeners.hpp"
#include "daemon/config/state_dir.hpp"
#include "stages/stages.hpp"

namespace cutwater::daemon {
namespace {

constexpr std::size_t max_cameras = 1024;

std::vector<std::string_view> camera_keys() {
  auto keys = ingest::SourceSettings::keys();
  keys.insert(keys.end(), {"device", "stages", "zones", "outputs"});
  return keys;
}

/// A default is checked even if every camera replaces it, since the next camera may not.
void check_defaults(const Setting& defaults) {
  defaults.allow_keys(camera_keys());
  const Setting left_to_cameras = Setting::parse("{source: x, user: x}", "defaults");
  ingest::SourceSettings::read(Setting::parse("{}", "defaults"),
                               defaults.with_defaults(left_to_cameras));
  if (const auto device = defaults.find("device")) DeviceChoice::read(*device);
  if (const auto stages = defaults.find("stages")) read_stages(stages->items());
  if (const auto zones = defaults.find("zones")) read_zones(*zones);
  if (const auto outputs = defaults.find("outputs")) {
    const Stages with_mask = any_trunk_with_mask();
    output::OutputsReader().read(*outputs,
                                 {.name = "defaults", .stages = with_mask, .has_any_zone = true});
  }
}

std::vector<Stages> branches_of(const CameraSettings& camera) {
  std::vector<Stages> branches;
  branches.reserve(camera.outputs.size());
  for (const output::OutputSettings& output : camera.outputs)
    branches.push_back(output.branch.stages);
  return branches;
}

/// Reads the cameras of one config, with what they have in common.
class CameraReader {
 public:
  CameraReader(const Setting& top, const Overrides& overrides) : defaults_(top.find("defaults")) {
    if (defaults_) check_defaults(*defaults_);
    if (const auto device = top.find("device")) device_ = DeviceChoice::read(*device);
    if (overrides.device) forced_device_ = DeviceChoice::read(*overrides.device);
  }

  CameraSettings read(const Setting& name, const Setting& own) {
    CameraSettings camera{.name = read_name(name)};
    if (!own.is_map()) name.fail("a camera is a map, as in `lobby: {source: rtsp://HOST/PATH}`");
    own.allow_keys(camera_keys());
    camera.source = ingest::SourceSettings::read(own, defaults_);

    const Setting all = defaults_ ? own.with_defaults(*defaults_) : own;
    camera.device = forced_device_.value_or(read_device(all));
    if (const auto stages = all.find("stages")) camera.stages = read_stages(stages->items());
    const bool has_mask = makes_mask(camera.stages);
    if (const auto zones = all.find("zones"); zones && !zones->entries().empty()) {
      if (!has_mask) {
        zones->fail(fmt::format("camera {} needs a graphcut stage to have zones", camera.name));
      }
      camera.zones = read_zones(*zones);
    } else if (has_mask) {
      camera.zones = default_zones();
    }
    if (const auto outputs = all.find("outputs")) {
      camera.outputs = outputs_.read(*outputs, {camera.name, camera.stages, camera.zones});
    }
    if (has_mask)
      camera.stages = read_trunk_stages(all.require("stages").items(), branches_of(camera));
    return camera;
  }

 private:
  DeviceChoice read_device(const Setting& camera) const {
    const auto setting = camera.find("device");
    const DeviceChoice own = setting ? DeviceChoice::read(*setting) : DeviceChoice{};
    return own.kind == DeviceChoice::Kind::automatic ? device_ : own;
  }

  std::optional<Setting> defaults_;
  DeviceChoice device_;
  std::optional<DeviceChoice> forced_device_;
  output::OutputsReader outputs_;
};

std::vector<CameraSettings> read_cameras(const Setting& top, const Overrides& overrides) {
  const Setting map = top.require("cameras");
  const auto entries = map.entries();
  if (entries.empty() || entries.size() > max_cameras) {
    map.fail(fmt::format("there must be 1 to {} cameras, not {}", max_cameras, entries.size()));
  }
  CameraReader reader(top, overrides);
  std::vector<CameraSettings> cameras;
  cameras.reserve(entries.size());
  for (const auto& [name, value] : entries) cameras.push_back(reader.read(name, value));
  return cameras;
}

}  // namespace

Config read_config(const Setting& file, const Overrides& overrides) {
  // As in Compose files, `x-` keys are a place to define anchors.
  const Setting top = file.without_keys_starting("x-");
  top.allow_keys({"cameras", "defaults", "device", "http", "rtsp", "auth", "events", "person_model",
                  "state_dir"});
  Config config{.cameras = read_cameras(top, overrides)};
  read_listeners(top, overrides, config);
  config.state_dir = read_state_dir(top);
  if (const auto model = top.find("person_model")) config.person_model = model->path();
  if (const auto events = top.find("events")) config.events = output::EventSettings::read(*events);
  return config;
}

Config single_camera_config(const ingest::Address& source, const Stages& stages,
                            const Overrides& overrides) {
  const auto outline = Setting::parse("cameras: {camera: {source: x, outputs: [rtsp]}}", "run");
  Config config = read_config(outline, overrides);
  CameraSettings& camera = config.cameras.front();
  camera.source.address = source;
  camera.stages = stages;
  if (makes_mask(stages)) camera.zones = default_zones();
  return config;
}

}  // namespace cutwater::daemon
