#include "daemon/config/auth.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/settings/values.hpp"

namespace cutwater::daemon {
namespace {

Login read_login(const Setting& user, const Setting& map) {
  if (user.text().find(':') != std::string::npos) user.fail("must not hold a colon");
  const auto password = read_secret(map, "password");
  if (!password) map.fail("\"password\" or \"password_file\" is required");
  return {user.text(), *password};
}

/// What an output gives away of which camera. Its own stages count only if they hide something.
struct Exposure {
  std::string camera;
  View view;
  bool audio;
  bool unredacted;
  bool skips_stages;  ///< As `view: source` does, past a `crop` for example.
  Stages stages;

  Exposure(const CameraSettings& of, const output::OutputSettings& output)
      : camera(of.name),
        view(output.encoding.view),
        audio(output.audio),
        unredacted(output.unredacted),
        skips_stages(output.encoding.source && !of.stages.empty()) {
    if (std::ranges::any_of(output.branch.stages, &StageProperties::hides_something,
                            properties_of)) {
      stages = output.branch.stages;
    }
  }

  bool operator==(const Exposure&) const = default;
};

std::string read_path(const Setting& item, const Config& config) {
  std::string path = output::read_stream_path(item);
  std::optional<Exposure> shown;
  for (const CameraSettings& camera : config.cameras) {
    for (const output::OutputSettings& output : camera.outputs) {
      if (output.served_path != path) continue;
      const Exposure exposure(camera, output);
      if (shown && *shown != exposure) {
        item.fail(fmt::format(
            "an rtsp and an hls output share the path {} but differ in what they hide "
            "or in their sound, and this would open both; give one of them another `path`",
            path));
      }
      shown = exposure;
    }
  }
  if (!shown) item.fail(fmt::format("no rtsp or hls output has the path {}", path));
  return path;
}

std::vector<std::string> read_paths(const Setting& list, const Config& config) {
  const std::vector<Setting> items = list.items();
  std::vector<std::string> paths(items.size());
  std::ranges::transform(items, paths.begin(),
                         [&](const Setting& item) { return read_path(item, config); });
  return paths;
}

void read_viewers(const Setting& viewers, Config& config) {
  for (const auto& [name, viewer] : viewers.entries()) {
    viewer.allow_keys({"password", "password_file", "paths"});
    const Login login = read_login(name, viewer);
    for (const auto& other : {config.login, config.metrics_login}) {
      if (other && other->user == login.user)
        name.fail("another login has this user name; give the viewer its own");
    }
    config.streams.viewers.push_back({login, read_paths(viewer.require("paths"), config)});
  }
}

}  // namespace

void read_auth(const Setting& auth, Config& config) {
  if (!auth.is_map()) {
    if (auth.is_list() || auth.text() != "none") {
      auth.fail("must be none, or a map with user and password or password_file");
    }
    return;
  }
  auth.allow_keys({"user", "password", "password_file", "metrics", "viewers", "public"});
  config.streams.main = config.login = read_login(auth.require("user"), auth);
  if (const auto metrics = auth.find("metrics")) {
    metrics->allow_keys({"user", "password", "password_file"});
    config.metrics_login = read_login(metrics->require("user"), *metrics);
    if (config.metrics_login == config.login) {
      metrics->fail("is the same as the main login, and so would open more than /metrics");
    }
  }
  if (const auto viewers = auth.find("viewers")) read_viewers(*viewers, config);
  if (const auto paths = auth.find("public"))
    config.streams.public_paths = read_paths(*paths, config);
}

}  // namespace cutwater::daemon
