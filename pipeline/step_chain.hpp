#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "stages/common/spread.hpp"
#include "stages/stages.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// The steps of one camera's stages on one back end.
template <class Context>
class StepChain {
 public:
  struct Link {
    std::string_view name;
    /// Shared, because a frame in flight may outlast a change of stages.
    std::shared_ptr<BasicStep<Context>> step;
    int reach = 0;

    void run(Frame& frame, Context& context) const {
      const Viewport before = frame.viewport();
      step->run(frame, context);
      frame.spread = resampled_spread(frame.spread + reach, before, frame.viewport());
    }
  };

  /// The steps for `stages`. Those before the first that has changed since the last call are the
  /// same objects. `make` gives the others, which may take the state of those that they replace.
  template <class Make>
  const std::vector<Link>& follow(const std::shared_ptr<const Stages>& stages, Make make) {
    if (stages == stages_) return links_;
    std::size_t kept = 0;
    if (stages_) kept = std::ranges::mismatch(*stages, *stages_).in1 - stages->begin();
    const auto old_stages = std::exchange(stages_, nullptr);
    std::vector<Link> old = links_;
    std::fill_n(old.begin(), kept, Link{});
    links_.resize(kept);
    for (const Stage& stage : std::span(*stages).subspan(kept)) {
      const auto before = std::span(*stages).first(links_.size());
      links_.push_back({stage_name(stage), std::visit(make, stage), properties_of(stage).reach});
      if (old_stages) transfer_state(old, *old_stages, *links_.back().step, before);
    }
    stages_ = stages;
    return links_;
  }

  /// Forgets all state, which a failed frame may have left half changed.
  void reset() {
    stages_.reset();
    links_.clear();
  }

 private:
  /// Lets `step`, which follows the stages `before`, take the state of one of the `old` links.
  static void transfer_state(std::vector<Link>& old, std::span<const Stage> old_stages,
                             BasicStep<Context>& step, std::span<const Stage> before) {
    for (std::size_t i = 0; i < old.size(); ++i) {
      if (old[i].step &&
          step.take_state_from(*old[i].step, show_same_scene(old_stages.first(i), before))) {
        old[i] = {};
        return;
      }
    }
  }

  std::shared_ptr<const Stages> stages_;
  std::vector<Link> links_;
};

}  // namespace cutwater
