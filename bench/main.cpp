#include <algorithm>
#include <iostream>
#include <thread>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "bench/sections.hpp"
#include "gpu/processor.hpp"

namespace cutwater::bench {
namespace {

struct BenchArguments {
  std::vector<std::string> sections;
  Options options;
  bool json = false;

  bool includes(const Section& section) const {
    return sections.empty() ? section.by_default : std::ranges::count(sections, section.name) > 0;
  }
};

void declare(CLI::App& app, BenchArguments& request) {
  std::vector<std::string> names;
  std::string footer = "Sections:";
  for (const Section& section : sections()) {
    names.push_back(section.name);
    footer += fmt::format("\n  {:<10}{}{}", section.name, section.about,
                          section.by_default ? "" : " (only when named)");
  }
  app.footer(footer);
  app.add_option("sections", request.sections, "The sections to run")->check(CLI::IsMember(names));
  app.add_option("--case", request.options.cases,
                 "Run only cases with this in their name; repeatable")
      ->allow_extra_args(false);
  app.add_option("--gpu", request.options.device, "The GPU's number")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--charts", request.options.charts, "Draw SVG charts in this folder")
      ->check(CLI::ExistingDirectory);
  app.add_option("--footage", request.options.footage,
                 "Also cut this fixed-camera video of 200 frames or more; repeatable")
      ->check(CLI::ExistingFile)
      ->allow_extra_args(false);
  app.add_flag("--json", request.json, "Print JSON instead of a table");
}

/// Returns whether every section that ran succeeded.
bool run(const BenchArguments& request) {
  const gpu::Inventory inventory = gpu::find_devices();
  const int device = request.options.device;
  const auto gpu = std::ranges::find(inventory.devices, device, &gpu::DeviceInfo::index);
  const bool has_gpu = gpu != inventory.devices.end();
  Report report(request.json ? Report::Format::json : Report::Format::table,
                fmt::format("{}, {} CPU threads", has_gpu ? gpu->model : "no GPU",
                            std::thread::hardware_concurrency()));
  bool succeeded = true;
  for (const Section& section : sections()) {
    if (!request.includes(section)) continue;
    report.begin_section(section.name);
    if (section.needs_gpu && !has_gpu) {
      report.skip(inventory.devices.empty() ? inventory.why_none
                                            : fmt::format("no GPU {}", device));
      continue;
    }
    try {
      section.run(request.options, report);
    } catch (const std::exception& error) {
      report.fail(error.what());
      succeeded = false;
    }
  }
  report.finish();
  return succeeded;
}

}  // namespace
}  // namespace cutwater::bench

int main(int argc, char** argv) try {
  CLI::App app("Measures cutwater, each figure beside its peer from the same run.");
  cutwater::bench::BenchArguments request;
  declare(app, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return run(request) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
