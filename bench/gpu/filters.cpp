#include <algorithm>
#include <random>

#include <fmt/ranges.h>

#include "bench/chart.hpp"
#include "bench/peers/cudnn.hpp"
#include "bench/peers/npp.hpp"
#include "bench/sections.hpp"

namespace cutwater::bench {
namespace {

constexpr const char* unit = "us/frame";

/// Not separable, and different for each seed.
template <class Distribution>
auto random_kernel(int side, Distribution weights, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector rows(side, std::vector<typename Distribution::result_type>(side));
  for (auto& row : rows) std::ranges::generate(row, [&] { return weights(random); });
  return rows;
}

/// A filter of the luma that comes in every size.
struct Family {
  std::string name;
  std::string (*stage)(int side);
  int largest_in_npp = 31;

  std::string case_name(int side) const { return fmt::format("{0} {1}x{1}", name, side); }
};

template <class Distribution>
std::string convolve_stage(int side, Distribution weights) {
  return fmt::format("convolve: {{kernel: {}, planes: luma}}", random_kernel(side, weights));
}

const Family gaussian{
    "gaussian", [](int side) { return fmt::format("gaussian: {{size: {}, planes: luma}}", side); }};
const Family whole{"convolve whole", [](int side) {
                     return convolve_stage(side, std::uniform_int_distribution(-3, 9));
                   }};
const Family fractional{"convolve fractional", [](int side) {
                          return convolve_stage(side, std::uniform_real_distribution(-0.3, 0.9));
                        }};
// NPP's larger medians would take longer than all else together.
const Family median{
    "median", [](int side) { return fmt::format("median: {{size: {}, planes: luma}}", side); }, 15};

struct FilterCase {
  std::string name;
  std::string stages;
  bool beside_copy = false;
};

std::vector<FilterCase> filter_cases() {
  std::vector<FilterCase> cases{{"sobel", "sobel", true}, {"sobel l2", "sobel: {norm: l2}", true}};
  const auto add = [&](const Family& family, std::initializer_list<int> sides) {
    for (const int side : sides)
      cases.push_back({family.case_name(side), family.stage(side), side == 3});
  };
  add(gaussian, {3, 7});
  cases.push_back({"gaussian 7x7, sigma 2", "gaussian: {size: 7, sigma: 2, planes: luma}"});
  add(whole, {3, 5, 7, 15});
  add(fractional, {3, 5, 7, 15});
  add(median, {3, 5, 7, 9, 15});
  for (const auto& [width, height] : {Size{3, 7}, {3, 9}, {3, 15}, {3, 17}, {15, 3}, {17, 3}}) {
    cases.push_back({fmt::format("median {}x{}", width, height),
                     fmt::format("median: {{size: [{}, {}], planes: luma}}", width, height)});
  }
  cases.push_back({"chain of median 3, gaussian 3, sobel",
                   fmt::format("{}, {}, sobel", median.stage(3), gaussian.stage(3))});
  return cases;
}

Stages listed(const std::string& stages) { return stages_from("[" + stages + "]"); }

}  // namespace

void run_filters(const Options& options, Report& report) {
  Rig rig(options.device);
  const FrameTimes copy = rig.time_plain_copy();
  report.add({"plain copy", copy.batched, unit});
  report.add({"plain copy, one frame", copy.alone, unit});
  for (const auto& [name, yaml, beside_copy] : filter_cases()) {
    if (!options.selects(name)) continue;
    const Stages stages = listed(yaml);
    const FrameTimes ours = rig.time(stages);
    const NppTimes npp = time_npp(rig, stages);
    report.add({name, ours.batched, unit, npp.batched});
    if (beside_copy)
      report.add({name + ", beside a copy", ours.batched, unit, {"plain copy", copy.batched}});
    report.add({name + ", one frame", ours.alone, unit, npp.alone});
  }
}

void run_sizes(const Options& options, Report& report) {
  Rig rig(options.device);
  Chart chart{"Microseconds for one 1080p luma plane, in a batch of 64", "side of the window",
              "NPP"};
  for (const Family& family : {gaussian, whole, fractional, median}) {
    Chart::Series& series = chart.series.emplace_back(family.name);
    for (int side = 3; side <= max_kernel_side; side += 2) {
      if (!options.selects(family.case_name(side))) continue;
      const Stages stages = listed(family.stage(side));
      const double ours = rig.time(stages).batched;
      const Peer npp = side <= family.largest_in_npp ? time_npp(rig, stages).batched : Peer{};
      report.add({family.case_name(side), ours, unit, npp});
      series.points.emplace_back(side, ours);
      if (npp.value) series.peer_points.emplace_back(side, *npp.value);
    }
  }
  if (!options.charts.empty()) chart.save_svg(options.charts / "filter-sizes.svg");
}

void run_rgb(const Options& options, Report& report) {
  Rig rig(options.device);
  const Peer cudnn = time_cudnn(rig);
  const auto measure = [&](const std::string& name, auto weights, int divisor) {
    if (!options.selects(name)) return;
    std::vector layer(3, std::vector(3, random_kernel(3, weights)));
    for (unsigned i = 0; i < 9; ++i) layer[i / 3][i % 3] = random_kernel(3, weights, i);
    const Stages stages =
        listed(fmt::format("convolve: {{rgb_kernel: {}, divisor: {}}}", layer, divisor));
    report.add({name, rig.time(stages).batched, unit, cudnn});
  };
  measure("rgb_kernel whole 3x3", std::uniform_int_distribution(-3, 9), 81);
  measure("rgb_kernel fractional 3x3", std::uniform_real_distribution(-0.03, 0.1), 1);
}

}  // namespace cutwater::bench
