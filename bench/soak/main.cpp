#include <csignal>
#include <iostream>

#include <CLI/CLI.hpp>

#include "bench/load/usage.hpp"
#include "bench/soak/trials.hpp"

int main(int argc, char** argv) try {
  cutwater::bench::SoakPlan plan;
  plan.program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("cutwater");
  bool recovery = false;

  CLI::App app("Drops the cutwater daemon's cameras again and again, and looks for leaks.");
  app.option_defaults()->always_capture_default();
  app.add_option("--program", plan.program, "The cutwater to try");
  app.add_option("--device", plan.device, "As in a config");
  app.add_option("--cameras", plan.cameras, "How many")->check(CLI::Range(1, 256));
  app.add_option("--reconnects", plan.reconnects, "Of all cameras, after a warm-up")
      ->check(CLI::PositiveNumber);
  app.add_flag("--recovery", recovery, "Instead, time the first frame after short outages");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  cutwater::bench::allow_many_sockets();
  const bool passed = recovery ? try_recovery(plan) : try_reconnects(plan);
  std::cout << (passed ? "Passed.\n" : "Failed.\n");
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
