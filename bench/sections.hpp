#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/report.hpp"

namespace cutwater::bench {

struct Options {
  int device = 0;
  std::vector<std::string> cases;  ///< Parts of the names of the cases to run; none means all.
  std::filesystem::path charts;    ///< The folder to draw charts in; empty for none.
  std::vector<std::filesystem::path> footage;  ///< Fixed-camera videos to cut, besides the sample.

  bool selects(std::string_view case_name) const;
};

/// A group of figures. `run` checks the output of what it times, and throws if that is wrong.
struct Section {
  std::string name;
  std::string_view about;
  void (*run)(const Options&, Report&);
  /// It is then skipped if there is no GPU `Options::device`.
  bool needs_gpu = true;
  /// False for a section that takes minutes.
  bool by_default = true;
};

std::span<const Section> sections();

void run_filters(const Options& options, Report& report);
void run_sizes(const Options& options, Report& report);
void run_rgb(const Options& options, Report& report);
void run_restoration(const Options& options, Report& report);
void run_lanes(const Options& options, Report& report);
void run_process(const Options& options, Report& report);
void run_archive(const Options& options, Report& report);
void run_cut(const Options& options, Report& report);
void run_hard_cuts(const Options& options, Report& report);
void run_objects(const Options& options, Report& report);
void run_isolation(const Options& options, Report& report);
void run_encode(const Options& options, Report& report);
void run_cpu(const Options& options, Report& report);

}  // namespace cutwater::bench
