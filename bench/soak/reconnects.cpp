#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "bench/load/rtsp_counter.hpp"
#include "bench/soak/trials.hpp"
#include "core/base/error.hpp"
#include "core/base/time.hpp"

namespace cutwater::bench {
namespace {

using namespace std::chrono_literals;

constexpr double mib = 1 << 20;
/// Reconnects before the first reading, in which pools and caches fill.
constexpr int warm_up = 200;
constexpr int parts = 4;

struct Resource {
  const char* heading;
  const char* metric;
  const char* memory;  ///< The label's value, if the metric has more than one.
  double unit;
  double allowance;  ///< What it may grow by from the first reading to the last.

  double in(const Scrape& scrape) const {
    return (memory != nullptr ? scrape.by(metric, "memory")[memory] : scrape.total(metric)) / unit;
  }
};

constexpr std::array resources{
    Resource{"RSS MiB", "process_resident_memory_bytes", nullptr, mib, 16},
    Resource{"descriptors", "process_open_fds", nullptr, 1, 4},
    Resource{"threads", "process_threads", nullptr, 1, 4},
    Resource{"GPU MiB", "cutwater_gpu_memory_used_bytes", nullptr, mib, 32},
    Resource{"pools MiB", "cutwater_pool_bytes", "device", mib, 16},
    Resource{"pinned MiB", "cutwater_pool_bytes", "pinned", mib, 8}};

using Reading = std::array<double, resources.size()>;

/// The least of each while what was closing goes, and the daemon hands free memory back.
Reading read_at_rest(SoakRig& rig) {
  Reading least;
  least.fill(INFINITY);
  for (int sample = 0; sample < 10; ++sample) {
    std::this_thread::sleep_for(250ms);
    const Scrape scrape = rig.scrape();
    for (std::size_t i = 0; i < least.size(); ++i)
      least[i] = std::min(least[i], resources[i].in(scrape));
  }
  return least;
}

/// Watches one stream after another until stopped, and leaves each without a word.
void roam(const std::stop_token& stop, const SoakRig& rig, int camera, std::atomic<long>& visits) {
  for (; !stop.stop_requested(); ++camera) {
    std::atomic<long> frames = 0;
    const std::jthread viewer([&, camera](const std::stop_token& leave) {
      try {
        count_rtsp_frames(rig.stream_url(camera % static_cast<int>(rig.cameras.size())), frames,
                          leave);
      } catch (const Error& error) {
        fmt::print(stderr, "a viewer was turned away: {}\n", error.what());
      }
    });
    if (test::wait_until([&] { return frames >= 3; })) ++visits;
  }
}

int reconnects_of(SoakRig& rig) {
  return static_cast<int>(rig.scrape().total("cutwater_camera_reconnects_total"));
}

void churn_until(int reconnects, SoakRig& rig, std::atomic<long>& visits) {
  const int cameras = static_cast<int>(rig.cameras.size());
  std::vector<std::jthread> viewers;
  for (int first = 0; first < cameras; first += 3) {
    viewers.emplace_back(roam, std::cref(rig), first, std::ref(visits));
  }
  for (int done = reconnects_of(rig); done < reconnects; done = reconnects_of(rig)) {
    for (test::TestCamera& camera : rig.cameras) camera.hang_up();
    if (!test::wait_until([&] { return reconnects_of(rig) >= done + cameras; })) {
      throw Error("a camera did not come back");
    }
    rig.play(3);
  }
}

void print_row(const std::string& label, const Reading& reading) {
  fmt::print("{:<24}", label);
  for (const double value : reading) fmt::print("{:>13.1f}", value);
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

bool try_reconnects(const SoakPlan& plan) {
  SoakRig rig(plan, "stages: [median, scale: {width: 160}, graphcut, overlay]");
  fmt::print("{:<24}", "reconnects, viewers");
  for (const Resource& resource : resources) fmt::print("{:>13}", resource.heading);
  fmt::print("\n");

  std::atomic<long> visits = 0;
  std::vector<Reading> taken;
  for (int part = 0; part <= parts; ++part) {
    churn_until(warm_up + plan.reconnects * part / parts, rig, visits);
    print_row(fmt::format("{}, {}", reconnects_of(rig), visits.load()),
              taken.emplace_back(read_at_rest(rig)));
  }
  rig.stop();

  Reading growth{};
  Reading allowed{};
  std::ranges::transform(taken.back(), taken.front(), growth.begin(), std::minus());
  std::ranges::transform(resources, allowed.begin(), &Resource::allowance);
  print_row("growth", growth);
  print_row("allowed", allowed);
  return visits > 0 && std::ranges::equal(growth, allowed, std::less_equal());
}

}  // namespace cutwater::bench
