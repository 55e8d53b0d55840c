#pragma once

#include <memory>
#include <optional>

#include "output/encode/h264/coding/job.hpp"
#include "output/encode/h264/headers.hpp"
#include "output/encode/h264/rate_control.hpp"

namespace cutwater::h264 {

/// All that an encoder decides on the host, whichever device codes its macroblocks.
class Sequence {
 public:
  /// The reference picture comes from `allocator`.
  Sequence(const Settings& settings, Allocator allocator);

  bool needs_keyframe(const Input& input) const;

  /// Starts a picture. If it is not finished, the next one is a keyframe.
  void begin(const Input& input);

  /// The work for the current try at that picture. `source` is where the device finds its samples.
  /// The caller adds the scratch arrays.
  PictureJob job(const Planes& source) const;

  /// Takes the job's outcome. Returns nothing if it was too large, so that `job` must run again.
  std::optional<AccessUnit> finish(const SliceSummary& summary, const std::uint32_t* slice);

  /// What a decoder makes of the last picture, in the allocator's memory. The next overwrites it.
  Picture reconstruction() const;

 private:
  void start_sequence(const SequenceFormat& format);
  void adopt(Budget budget);

  Settings settings_;
  Allocator allocator_;
  RateControl rate_control_;

  SequenceFormat format_;
  std::shared_ptr<const std::string> parameter_sets_;
  Buffer history_;
  PictureJob layout_{};
  bool has_reference_ = false;

  SliceHeader header_;
  Budget budget_;
};

}  // namespace cutwater::h264
