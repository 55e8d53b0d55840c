#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "stages/analyze/zones.hpp"
#include "tests/stages/footage.hpp"
#include "tests/stages/harness.hpp"

/// What the tests of the motion model share.
namespace cutwater::test {

inline constexpr Box stander{0.4, 0.3, 0.55, 0.8};

/// Crosses the picture in four seconds from time 0.
inline Box walker(double seconds) { return {0.2 * seconds, 0.3, 0.2 * seconds + 0.15, 0.8}; }

inline Script stands_from(double from, double until = 1e9) {
  return wall_with(
      [=](double seconds) { return seconds >= from && seconds < until ? stander : nobody; });
}

inline Tone lit(Tone tone, double gain) {
  const auto scaled = [&](int value, int zero) {
    return static_cast<int>(std::lround(zero + (value - zero) * gain));
  };
  return {scaled(tone.y, 16), scaled(tone.cb, 128), scaled(tone.cr, 128)};
}

inline double area(const Box& box) { return (box.x1 - box.x0) * (box.y1 - box.y0); }

/// Less foreground than this starts no motion in the default zone.
inline const double motion_area = Zone{}.min_area;

/// What came out for a clip, looked up by time.
struct Masks {
  std::vector<Outcome> outcomes;
  int fps;

  const Outcome& at(double seconds) const { return outcomes.at(std::lround(seconds * fps)); }
  Plane mask(double seconds) const { return *at(seconds).mask; }
  bool trusted(double seconds) const { return at(seconds).findings->trusted; }

  /// The most of the picture outside `object` that a trusted mask has marked, from a time on.
  double most_stray(double from_seconds, const Box& object = nobody) const {
    const Box margin{object.x0 - 0.02, object.y0 - 0.02, object.x1 + 0.02, object.y1 + 0.02};
    double most = 0;
    for (const Outcome& outcome : std::span(outcomes).subspan(std::lround(from_seconds * fps))) {
      if (!outcome.findings->trusted) continue;
      const double inside = coverage(*outcome.mask, margin) * area(margin);
      most = std::max(most, coverage(*outcome.mask) - inside);
    }
    return most;
  }

  long scene_changes() const {
    return std::ranges::count_if(
        outcomes, [](const Outcome& outcome) { return outcome.findings->scene_changed; });
  }
};

class MotionTest : public StageTest {
 protected:
  static Masks segment(const std::vector<Frame>& frames, const std::string& settings = "",
                       Backend backend = GetParam()) {
    Stages stages = stages_from("[graphcut: {" + settings + "}]");
    stages.emplace_back(Zones{});
    return {run(stages, frames, backend), frames.front().timing.frame_rate.numerator};
  }
};

}  // namespace cutwater::test
