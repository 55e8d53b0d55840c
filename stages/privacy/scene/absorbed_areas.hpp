#pragma once

#include <vector>

#include "core/base/time.hpp"
#include "stages/privacy/scene/tracker.hpp"

namespace cutwater {

/// Decides when the looks have cleared the samples that the model has absorbed.
///
/// A sample is released after two looks, because a person whom they find stays covered as a held
/// place. But the detector may miss what the mask misses, so a sample that is faint or was covered
/// at a relearn waits longer. Each sample waits by itself, so someone who leaves does not uncover
/// their neighbour.
class AbsorbedAreas {
 public:
  /// Carries what was covered in `before` over to a scene that has been learned anew. Without a
  /// detector, it stays covered until it changes.
  std::vector<Verdict> after_relearn(const Thumbnail& before, const Thumbnail& now, bool searched,
                                     Duration time);
  /// Applies a later look at the same scene.
  std::vector<Verdict> after_look(const Thumbnail& now, Duration time);
  /// Whether any samples wait for a look, as opposed to waiting for time to pass.
  bool needs_look(const Thumbnail& now, Duration time) const;

  /// The latest look's thumbnail with its verdicts applied, and boxes around what it leaves
  /// absorbed.
  const Thumbnail& last_seen() const { return last_; }
  std::vector<Box> boxes() const;

 private:
  /// When a look may release a sample, or `unseen` if none has seen what is there now.
  Duration release_time(int index, const Thumbnail::Region& region, const Thumbnail& now,
                        double gain) const;

  static constexpr Duration unseen = Duration::min();

  Thumbnail last_;
  std::vector<Duration> release_times_ = std::vector(Thumbnail::size.area(), unseen);
};

}  // namespace cutwater
