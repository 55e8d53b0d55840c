#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/net/stream_access.hpp"
#include "daemon/config/device_choice.hpp"
#include "daemon/config/listen_address.hpp"
#include "ingest/source_settings.hpp"
#include "output/events/settings.hpp"
#include "output/rtsp/server.hpp"
#include "output/settings.hpp"
#include "stages/stages.hpp"

namespace cutwater::daemon {

struct CameraSettings {
  std::string name;
  ingest::SourceSettings source;
  DeviceChoice device;
  Stages stages;
  std::vector<Zone> zones;  ///< Empty unless the stages make a mask.
  std::vector<output::OutputSettings> outputs;

  bool operator==(const CameraSettings&) const = default;
};

struct HttpSettings {
  ListenAddress listen{"127.0.0.1", 9780};
  /// Names, in lower case, under which a browser may reach the API when there is no login.
  std::vector<std::string> hosts;
  std::optional<Certificate> tls;
  /// The sites whose pages may play `hls` outputs, as a browser names them in `Origin`.
  std::vector<std::string> allow_origins;
};

/// All that `run` needs, checked, and with the command line's flags applied.
struct Config {
  HttpSettings http;
  /// None if the config neither names it nor has an `rtsp` output.
  std::optional<ListenAddress> rtsp;
  std::optional<Certificate> rtsp_tls;
  std::optional<Login> login;
  /// Opens `/metrics` alone. There is none without `login`.
  std::optional<Login> metrics_login;
  /// Who may watch `rtsp` and `hls` outputs. Its main login is `login`.
  StreamAccess streams;
  output::EventSettings events;
  /// For what should outlive a restart. Whoever writes there creates it. None: keep nothing.
  std::optional<std::filesystem::path> state_dir;
  /// The person detector's network. None: the one that comes with the program.
  std::optional<std::filesystem::path> person_model;
  std::vector<CameraSettings> cameras;
  /// The names of the config's cameras that other shards run.
  std::set<std::string> cameras_elsewhere;
};

/// The flags that win over a config.
struct Overrides {
  std::optional<Setting> device;
  std::optional<Setting> http_listen;
  std::optional<Setting> rtsp_listen;
};

/// Throws a UsageError for the first thing that is wrong.
Config read_config(const Setting& file, const Overrides& overrides = {});

/// One camera named `camera`, served over RTSP.
Config single_camera_config(const ingest::Address& source, const Stages& stages,
                            const Overrides& overrides);

}  // namespace cutwater::daemon
