#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <thread>

#include "core/base/time.hpp"

namespace cutwater::bench {

/// Viewers of one `hls` output. Each keeps a connection, reloads the playlist twice a second and
/// fetches every new segment, as a player does, but decodes nothing.
class HlsViewers {
 public:
  struct Stalls {
    long missed = 0;         ///< Requests that failed, and segments that were skipped.
    double longest_gap = 0;  ///< The most seconds that any viewer went without a new segment.
  };

  HlsViewers(int count, int port, const std::string& path);
  ~HlsViewers();

  bool all_play() const;
  /// Since the last call.
  Stalls take();

 private:
  struct Player {
    void watch(const std::stop_token& stop, int port, const std::string& folder);

    std::atomic<bool> plays = false;
    std::atomic<long> missed = 0;
    std::atomic<Duration> longest_gap{};
    std::atomic<Clock::time_point> last_segment{Clock::now()};
    std::jthread thread;
  };

  std::deque<Player> viewers_;
};

}  // namespace cutwater::bench
