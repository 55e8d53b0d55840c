#include <cstdlib>
#include <filesystem>

#include <malloc.h>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "core/base/time.hpp"
#include "daemon/commands/command_line.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/config/shard.hpp"
#include "daemon/run/daemon.hpp"
#include "daemon/system/resources.hpp"
#include "daemon/system/service_manager.hpp"
#include "daemon/system/signals.hpp"
#include "ingest/file_reader.hpp"

namespace cutwater::daemon {
namespace {

using namespace std::chrono_literals;

/// A config's bad file is retried like a camera, but a bad one on the command line is a typo.
void refuse_bad_file(const ingest::Address& source) {
  if (source.kind != ingest::Address::Kind::file) return;
  const std::filesystem::path file = source.location;
  if (file.extension() == ".yaml" || file.extension() == ".yml") {
    throw UsageError(fmt::format("to run a config, write --config {}", file.string()));
  }
  std::error_code unknown;
  if (std::filesystem::is_fifo(file, unknown)) return;
  const ingest::FileReader opens(file, {});
}

Config load_config(const RunArguments& arguments, const Shard& shard) {
  if (arguments.source) {
    require_descriptors(1);
    return single_camera_config(ingest::Address::parse(*arguments.source),
                                read_stages(arguments.stages), arguments.overrides);
  }
  if (!arguments.config) throw UsageError("run needs a SOURCE or --config FILE; see --help");

  Config config = read_config(Setting::load(*arguments.config), arguments.overrides);
  std::erase_if(config.cameras, [&](const auto& camera) {
    return !shard.owns(camera.name) && config.cameras_elsewhere.insert(camera.name).second;
  });
  if (arguments.shard && config.events.snapshots) {
    config.events.snapshots->name_suffix = fmt::format("-{}", shard.index);
  }
  if (arguments.shard && config.events.mqtt) {
    config.events.mqtt->instance += fmt::format("-{}", shard.index);
  }
  require_descriptors(config.cameras.size());
  return config;
}

/// Work that may wait for a disk or a GPU runs on a thread of its own so that the watchdog is still
/// fed.
void run_maintenance(const std::stop_token& stop, Daemon& daemon, StopSignals& signals,
                     const ServiceManager& service) {
  for (std::uint64_t round = 1; sleep_until(Clock::now() + 200ms, stop); ++round) {
    if (signals.take_reload()) {
      service.reloading();
      const auto refusal = daemon.reload();
      if (!stop.stop_requested()) service.reloaded(/*applied=*/!refusal);
    }
    daemon.maintain();
    if (round % 10 != 0) continue;
    warn_if_descriptors_run_low();
    // Else each of malloc's arenas would stay at the largest size that it ever had.
    malloc_trim(0);
  }
}

/// Returns the exit status when a signal comes or the daemon cannot go on.
int supervise(const Daemon& daemon, ServiceManager& service, const std::stop_token& stop) {
  log::Throttle stuck;
  do {
    if (const auto error = daemon.fatal_error()) {
      log::error("stopping, since {}", *error);
      return exit_failed;
    }
    if (daemon.makes_progress()) {
      service.feed_watchdog();
    } else {
      stuck.write(log::Level::error, "a worker is stuck on one frame");
    }
    service.set_status(daemon.summary());
  } while (sleep_until(Clock::now() + 200ms, stop));
  log::info("stopping");
  return exit_done;
}

}  // namespace

int run_command(const RunArguments& arguments) {
  // By default each core has eight arenas, and threads that come and go slowly fill them all.
  mallopt(M_ARENA_MAX, 16);
  // Each decoder has a CUDA stream. With CUDA's usual 8 work queues, unrelated ones wait in line.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", /*overwrite=*/0);
  const Shard shard = arguments.shard ? Shard::read(*arguments.shard) : Shard{};
  std::signal(SIGHUP, SIG_IGN);
  raise_descriptor_limit();
  const Config config = load_config(arguments, shard);
  const auto reread = [&] {
    if (arguments.source) throw UsageError("`run SOURCE` has no config file; use `run --config`");
    return load_config(arguments, shard);
  };
  StopSignals signals(StopSignals::Hangup::reload);
  const log::BackgroundWriter log_writer;
  if (arguments.source) refuse_bad_file(config.cameras.front().source.address);
  ServiceManager service;
  std::optional<ExitDeadline> deadline;  // Outlives the daemon, whose destructor it cuts short.
  Daemon daemon(config, reread, shard.rank_on_host, signals.token());
  service.ready();
  std::jthread maintenance(run_maintenance, std::ref(daemon), std::ref(signals),
                           std::cref(service));

  const int status = supervise(daemon, service, signals.token());
  const auto stopped = Clock::now();
  maintenance.request_stop();
  service.stopping();
  daemon.finish();
  // Recordings and events are on disk now. Closing 128 decoders one by one would take seconds more.
  deadline.emplace(stopped + 500ms, status);
  return status;
}

}  // namespace cutwater::daemon
