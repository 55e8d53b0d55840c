#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "core/stages/stages.hpp"
#include "core/step.hpp"

namespace cutwater {

/// The steps of one camera's stages on one back end.
template <class Context>
class StepChain {
 public:
  struct Link {
    std::string_view name;
    /// Shared, because a frame in flight may outlast a change of stages.
    std::shared_ptr<BasicStep<Context>> step;
  };

  /// The steps for `stages`. Those before the first that has changed since the last call are the
  /// same objects, so a background model outlives a reload; `make` gives the others.
  template <class Make>
  const std::vector<Link>& follow(const std::shared_ptr<const Stages>& stages, Make make) {
    if (stages == stages_) return links_;
    std::size_t kept = 0;
    if (stages_) kept = std::ranges::mismatch(*stages, *stages_).in1 - stages->begin();
    stages_.reset();
    links_.resize(kept);
    for (const Stage& stage : std::span(*stages).subspan(kept)) {
      links_.push_back({stage_name(stage), std::visit(make, stage)});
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
  std::shared_ptr<const Stages> stages_;
  std::vector<Link> links_;
};

}  // namespace cutwater
