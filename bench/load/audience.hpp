#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bench/load/cameras.hpp"

namespace cutwater::bench {

/// One viewer for each URL. The first decodes what it gets, to read the first camera's bar codes;
/// the others only count frames, which costs little. One thread uses it.
class Viewers {
 public:
  struct Tally {
    std::vector<long> frames;  ///< For each viewer.
    std::vector<double>
        latencies;  ///< Seconds from the camera's send to the last packet's receipt.
  };

  Viewers(const std::vector<std::string>& urls, const Cameras& cameras);
  ~Viewers();

  /// Whether every viewer has had a frame since the last `take`.
  bool is_watching() const;
  /// What they have seen since the last call.
  Tally take();

 private:
  class Timer;
  class Counter;

  std::unique_ptr<Timer> timer_;
  std::vector<std::unique_ptr<Counter>> counters_;
};

}  // namespace cutwater::bench
