#include "bench/load/startup.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include "bench/load/scrape.hpp"
#include "core/base/error.hpp"

namespace cutwater::bench {

Startup await_startup(const Plan& plan, test::Subprocess& daemon, int http_port) {
  using namespace std::chrono_literals;
  const Clock::time_point started = Clock::now();
  const bool learns = std::ranges::count(plan.stages, "graphcut") > 0;
  std::map<std::string, double> up, trusted;  // When each camera first was.
  while (std::ssize(learns ? trusted : up) < plan.cameras) {
    if (!daemon.running() || Clock::now() - started > 5min) {
      throw Error("the cameras did not start:\n" + daemon.errors());
    }
    std::this_thread::sleep_for(200ms);  // A scrape of many cameras is work for the daemon.
    const Scrape scrape = Scrape::fetch(http_port);
    const double now = to_seconds(Clock::now() - started);
    for (const auto& [camera, value] : scrape.by("cutwater_camera_up", "camera")) {
      if (value == 1) up.try_emplace(camera, now);
    }
    for (const auto& [camera, value] : scrape.by("cutwater_mask_trusted", "camera")) {
      if (value == 1 && up.contains(camera)) trusted.try_emplace(camera, now);
    }
  }

  Startup startup;
  for (const auto& [camera, time] : up) startup.all_up = std::max(startup.all_up, time);
  for (const auto& [camera, time] : trusted) startup.untrusted_for.push_back(time - up.at(camera));
  std::ranges::sort(startup.untrusted_for);
  return startup;
}

}  // namespace cutwater::bench
