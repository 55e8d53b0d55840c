#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings/setting.hpp"
#include "daemon/config/config.hpp"

/// One function for each command. Each returns its exit status or throws.
namespace cutwater::daemon {

struct RunArguments {
  std::optional<std::string> config;
  std::optional<std::string> source;
  std::vector<Setting> stages;
  Overrides overrides;
  std::optional<Setting> shard;
};

struct ProcessArguments {
  std::vector<std::string> inputs;
  std::string output;
  std::optional<std::string> events, objects;
  std::optional<std::string> config;
  std::optional<Setting> camera;
  std::vector<Setting> stages;
  std::optional<Setting> view;
  output::EncoderSettings encoder;
  std::optional<Setting> audio;
  std::optional<Setting> jobs;
  std::optional<Setting> device;
  std::optional<Setting> shard;
  bool overwrite = false;
  bool skip_existing = false;
  bool continuous = false;
};

int run_command(const RunArguments& arguments);
int process_command(const ProcessArguments& arguments);
int check_command(const std::string& file);
int probe_command(const std::string& source);
int devices_command();

}  // namespace cutwater::daemon
