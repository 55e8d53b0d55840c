#include "bench/load/hls_viewers.hpp"

#include <algorithm>
#include <sstream>

#include <httplib.h>

namespace cutwater::bench {

void HlsViewers::Player::watch(const std::stop_token& stop, int port, const std::string& folder) {
  httplib::Client client("127.0.0.1", port);
  client.set_keep_alive(true);
  client.set_read_timeout(30);
  const auto fetch = [&](const std::string& name) {
    const auto response = client.Get(folder + name);
    if (response && response->status == 200) return response->body;
    ++missed;
    return std::string();
  };
  long last = 0;
  do {
    std::istringstream playlist(fetch("index.m3u8"));
    for (std::string line; std::getline(playlist, line);) {
      const long number = line.starts_with('#') ? 0 : std::stol(line);
      if (number <= last || fetch(line).empty()) continue;
      if (last > 0) missed += number - last - 1;
      last = number;
      longest_gap = std::max<Duration>(longest_gap, Clock::now() - last_segment.load());
      last_segment = Clock::now();
      plays = true;
    }
  } while (sleep_until(Clock::now() + std::chrono::milliseconds(500), stop));
}

HlsViewers::HlsViewers(int count, int port, const std::string& path) : viewers_(count) {
  for (Player& viewer : viewers_) {
    viewer.thread = std::jthread([&viewer, port, path](const std::stop_token& stop) {
      viewer.watch(stop, port, "/hls/" + path + '/');
    });
  }
}

HlsViewers::~HlsViewers() {
  for (Player& viewer : viewers_) viewer.thread.request_stop();
}

bool HlsViewers::all_play() const {
  return std::ranges::all_of(viewers_, [](const Player& viewer) { return viewer.plays.load(); });
}

HlsViewers::Stalls HlsViewers::take() {
  Stalls stalls;
  for (Player& viewer : viewers_) {
    stalls.missed += viewer.missed.exchange(0);
    const Duration gap = std::max<Duration>(viewer.longest_gap.exchange({}),
                                            Clock::now() - viewer.last_segment.load());
    stalls.longest_gap = std::max(stalls.longest_gap, to_seconds(gap));
  }
  return stalls;
}

}  // namespace cutwater::bench
