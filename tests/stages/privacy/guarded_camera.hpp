#pragma once

#include <cmath>
#include <memory>
#include <string>

#include "tests/stages/footage.hpp"
#include "tests/stages/harness.hpp"
#include "tests/stages/stand_in_detector.hpp"

namespace cutwater::test {

inline constexpr Box stander{0.4, 0.3, 0.55, 0.8};
inline constexpr Box far_corner{0, 0, 0.2, 0.2};
/// No scene has this luma.
inline constexpr int fill_luma = 235;
inline const std::string fill = "redact: {style: fill, color: white}";
inline const std::string fill_unchecked = "redact: {style: fill, color: white, find_people: false}";

inline Script stands(double from, double until = 1e9) {
  return wall_with([=](double time) { return time >= from && time < until ? stander : nobody; });
}

/// `script` with one more person, who stands in `box` from that time on.
inline Script with_someone_in(const Box& box, double from, const Script& script) {
  return [=](Point at, double seconds) {
    return seconds >= from && inside(at, box) ? coat(at) : script(at, seconds);
  };
}

inline double dims_at_4(double seconds) { return seconds < 4 ? 1 : 0.55; }

/// `script` under a light whose strength depends on the time.
inline Script lit_by(const Script& script, const std::function<double(double seconds)>& light) {
  return [=](Point at, double seconds) {
    Tone tone = script(at, seconds);
    tone.y = 16 + static_cast<int>((tone.y - 16) * light(seconds));
    return tone;
  };
}

/// The share of `box` that is filled.
inline double filled(const Outcome& outcome, const Box& box = {}) {
  const Plane luma = outcome.picture.y;
  return coverage(paint(luma.size(), [&](int x, int y) { return luma.at(x, y) == fill_luma; }),
                  box);
}

/// A camera with a stand-in detector, which plays scripts one stretch after another.
class GuardedCamera final : public Collector {
 public:
  static constexpr int fps = 10;

  GuardedCamera(Backend backend, const std::string& stages)
      : channel_(processor_of(backend).open(with_zones(stages), WhenFull::wait, *this)) {}

  /// Plays the script from where the last call ended up to `until`, and returns the last outcome.
  const Outcome& play(const Script& script, double until) {
    const double from = 1.0 * played_ / fps;
    const Script later = [&](Point at, double seconds) {
      return script(at, from + seconds + 1e-6);
    };
    for (Frame& frame : film(later, until - from, {.size = size, .fps = fps})) {
      frame.timing.time = std::chrono::milliseconds(1000 / fps) * played_++;
      channel_->submit(frame);
    }
    channel_->flush();
    return outcomes.back();
  }

  void skip_to(double seconds) { played_ = std::lround(seconds * fps); }
  void set_stages(const std::string& stages) { channel_->set_stages(with_zones(stages)); }

  /// Whether all of `box` is filled in every frame from that time on.
  testing::AssertionResult always_covers(const Box& box, double from = 0) const {
    for (std::size_t i = std::lround(from * fps); i < outcomes.size(); ++i) {
      if (filled(outcomes[i], box) < 1) return testing::AssertionFailure() << "bare in frame " << i;
    }
    return testing::AssertionSuccess();
  }

  StepServices services() const override { return lent; }

  Size size{160, 120};
  const std::shared_ptr<StandInDetector> detector = std::make_shared<StandInDetector>();
  StepServices lent{.looks = looks_with(detector)};

 private:
  static Stages with_zones(const std::string& yaml) {
    Stages stages = stages_from("[" + yaml + "]");
    stages.emplace_back(Zones{});
    return stages;
  }

  long played_ = 0;
  std::unique_ptr<Channel> channel_;
};

}  // namespace cutwater::test
