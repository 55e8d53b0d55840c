#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "bench/soak/trials.hpp"
#include "core/base/error.hpp"

namespace cutwater::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortest_outage = 500ms;
constexpr Duration longest_outage = 25s;
constexpr Duration limit = 2s;
constexpr int lengths = 15;

struct Kind {
  const char* name;
  void (*begin)(test::TestCamera&);
};

constexpr std::array kinds{
    Kind{"refuses connections", [](test::TestCamera& camera) { camera.stop(); }},
    Kind{"answers, but sends no video", [](test::TestCamera& camera) { camera.stall(); }},
    Kind{"accepts, but never answers", [](test::TestCamera& camera) {
           camera.set_faults({.deaf = true});
           camera.hang_up();
         }}};

/// One camera's outage.
struct Outage {
  Clock::time_point end;
  std::optional<double> frames_at_end;
  std::optional<Duration> recovery;

  void follow(test::TestCamera& camera, double frames) {
    if (recovery || Clock::now() < end) return;
    if (!frames_at_end) {
      frames_at_end = frames;
      end = Clock::now();
      camera.resume();
      camera.start();
    } else if (frames > *frames_at_end) {
      recovery = Clock::now() - end;
    }
  }
};

}  // namespace

bool try_recovery(SoakPlan plan) {
  plan.cameras = lengths * kinds.size();
  SoakRig rig(plan, "");
  std::vector<Outage> outages;
  for (int i = 0; i < plan.cameras; ++i) {
    kinds.at(i / lengths).begin(rig.cameras[i]);
    outages.push_back({Clock::now() + shortest_outage +
                       (longest_outage - shortest_outage) * (i % lengths) / (lengths - 1)});
  }
  const bool all_back = test::wait_until([&] {
    const std::vector<double> frames = rig.frames_processed();
    for (int i = 0; i < plan.cameras; ++i) outages[i].follow(rig.cameras[i], frames[i]);
    return std::ranges::all_of(outages,
                               [](const Outage& outage) { return outage.recovery.has_value(); });
  });
  if (!all_back) throw Error("a camera did not come back");
  rig.stop();

  fmt::print("{:<32}{:>10}{:>10}\n", "seconds to the first frame", "median", "worst");
  bool in_time = true;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    std::array<Duration, lengths> times{};
    for (int i = 0; i < lengths; ++i)
      times.at(i) = outages[kind * lengths + i].recovery.value_or(Duration::max());
    std::ranges::sort(times);
    fmt::print("{:<32}{:>10.2f}{:>10.2f}\n", kinds.at(kind).name, to_seconds(times[lengths / 2]),
               to_seconds(times.back()));
    in_time = in_time && times.back() <= limit;
  }
  return in_time;
}

}  // namespace cutwater::bench
