#pragma once

#include "stages/step.hpp"

namespace cutwater {

/// A step whose memory of earlier frames outlives a change of stages.
template <class Context>
class Heir : public BasicStep<Context> {
 public:
  /// Before the first frame, each step that the change replaces is offered until one is accepted.
  /// That one never runs again, though the work that it has queued may be unfinished.
  /// `same_scene` says whether it saw the scene as this step will.
  virtual bool inherit(BasicStep<Context>& old, bool same_scene) = 0;
};

}  // namespace cutwater
