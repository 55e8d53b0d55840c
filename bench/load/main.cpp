#include <csignal>
#include <iostream>
#include <thread>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "bench/load/figures.hpp"

namespace cutwater::bench {
namespace {

struct LoadArguments {
  Plan plan;
  bool json = false;
  bool log = false;
};

void declare(CLI::App& app, LoadArguments& request) {
  Plan& plan = request.plan;
  plan.program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("cutwater");
  app.option_defaults()->always_capture_default();
  app.add_option("--cameras", plan.cameras, "How many")->check(CLI::Range(1, 1024));
  app.add_option("--width", plan.size.width, "Of the cameras' picture");
  app.add_option("--height", plan.size.height, "Of the cameras' picture");
  app.add_option("--footage", plan.footage, "The video that the cameras show");
  app.add_option("--program", plan.program, "The cutwater to measure");
  app.add_option("--device", plan.device, "As in a config");
  app.add_option("--decoder", plan.decoder, "As in a config");
  app.add_option("--stage", plan.stages, "A stage of each camera; repeatable")
      ->allow_extra_args(false);
  app.add_option("--output", plan.outputs,
                 "An output of each camera, such as 'record: {dir: video}'; repeatable. Relative "
                 "paths lie in a temporary folder")
      ->allow_extra_args(false);
  app.add_flag("--zone", plan.zone, "Give each camera a zone; needs graphcut");
  app.add_flag("--viewers", plan.viewers, "Watch each camera's rtsp output, the default one here");
  app.add_flag("!--no-ffmpeg", plan.ffmpeg, "With viewers, do not measure ffmpeg as a relay too");
  app.add_option("--hls-viewers", plan.hls_viewers, "Viewers of the first camera's hls output")
      ->check(CLI::Range(0, 2000));
  app.add_flag("--copy-peer", plan.copy_peer, "Also measure ffmpeg -c copy recording the cameras")
      ->excludes("--viewers");
  app.add_flag("--restart", plan.restart, "Restart the daemon once it has saved its scenes");
  app.add_option("--settle", plan.settle_seconds, "Seconds to wait once all is up");
  app.add_option("--seconds", plan.window_seconds, "Seconds to measure")
      ->check(CLI::PositiveNumber);
  app.add_flag("--log", request.log, "Show the daemon's log, on standard error");
  app.add_flag("--json", request.json, "Print JSON instead of a table");
}

void run(LoadArguments request) {
  Plan& plan = request.plan;
  if (plan.viewers && plan.outputs.empty()) plan.outputs = {"rtsp"};
  const Cameras cameras(plan);
  const DaemonTrial trial = try_daemon(plan, cameras);
  if (request.log) std::cerr << trial.log;

  Report report(request.json ? Report::Format::json : Report::Format::table,
                fmt::format("{} CPU threads", std::thread::hardware_concurrency()));
  report.begin_section(fmt::format("{} cameras of {}x{} for {:g} s", plan.cameras, plan.size.width,
                                   plan.size.height, plan.window_seconds));
  report_metrics(plan, trial, report);
  std::optional<Window> ffmpeg;
  try {
    if (plan.viewers && plan.ffmpeg) ffmpeg = try_ffmpeg(plan, cameras);
    if (plan.copy_peer) ffmpeg = try_ffmpeg_copy(plan, cameras);
  } catch (const std::exception& error) {
    std::cerr << "ffmpeg could not relay the cameras: " << error.what() << '\n';
  }
  report_outside(plan, trial, ffmpeg, report);
  report.finish();
}

}  // namespace
}  // namespace cutwater::bench

int main(int argc, char** argv) try {
  CLI::App app("Feeds the cutwater daemon 30 fps H.264 cameras over RTSP, and measures it.");
  cutwater::bench::LoadArguments request;
  declare(app, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  cutwater::bench::allow_many_sockets();
  run(request);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
