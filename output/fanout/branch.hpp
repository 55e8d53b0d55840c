#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "core/picture/rate_limit.hpp"
#include "output/fanout/encoded_stream.hpp"
#include "output/settings.hpp"
#include "pipeline/picture_tap.hpp"
#include "pipeline/processor.hpp"

namespace cutwater::output {

/// Applies the `max_fps` and the `stages` that some outputs have in common to the camera's results,
/// and feeds those outputs' encoders. The stages run in a channel of their own on the camera's
/// processor, so a failure or a delay in them reaches no other output. Any thread may call it.
class Branch final : private ResultSink {
 public:
  /// `processor` may be null if there are no stages.
  Branch(const BranchSettings& settings, Processor* processor);

  const BranchSettings& settings() const { return settings_; }
  /// Gives its pictures to previews.
  const std::shared_ptr<PictureTap>& tap() const { return tap_; }

  /// The stream must be removed before it is destroyed.
  void add(EncodedStream& stream);
  void remove(const PacketStream& stream);
  bool is_empty() const;

  /// Adds what it needs of the camera's next frame.
  void add_wanted(Wanted& wanted) const;
  void offer(const Result& result, const CameraState& state);
  /// Viewers see "no signal" until the next picture.
  void on_no_pictures();

 private:
  Wanted wanted() const override;
  void on_result(const Result& result) override;
  void on_dropped(DropReason reason) override;
  void on_error(std::string_view message) override;
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  bool needs_frames() const;
  void pass_on(Result result, bool limit_rate);

  const BranchSettings settings_;
  /// A stage that hides people remembers where they just were. So it sees every frame, even those
  /// that nobody watches or that `max_fps` leaves out afterwards.
  const bool sees_every_frame_;
  const std::shared_ptr<PictureTap> tap_ = std::make_shared<PictureTap>();

  mutable std::mutex mutex_;
  std::vector<EncodedStream*> streams_;
  RateLimit rate_limit_;
  CameraState state_;
  std::optional<Clock::time_point> failing_since_;

  std::unique_ptr<Channel> channel_;  // Last, since it calls the rest. Null without stages.
};

}  // namespace cutwater::output
