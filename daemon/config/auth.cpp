#include "daemon/config/auth.hpp"

#include <set>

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

std::vector<std::string> read_paths(const Setting& list, const Config& config) {
  std::set<std::string> served;
  for (const CameraSettings& camera : config.cameras) {
    for (const output::OutputSettings& output : camera.outputs) served.insert(output.served_path);
  }
  std::vector<std::string> paths;
  for (const Setting& item : list.items()) {
    if (!served.contains(paths.emplace_back(output::read_stream_path(item)))) {
      item.fail(fmt::format("no rtsp or hls output has the path {}", paths.back()));
    }
  }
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
