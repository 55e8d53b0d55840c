#pragma once

#include <memory>

#include "pipeline/picture_tap.hpp"
#include "pipeline/processor.hpp"

namespace cutwater::output {

/// Fills a tap's requests with a camera's frames as they were decoded, for the previews of outputs
/// with `view: source`. The frames pass through a channel without stages, which brings them into
/// the memory that a request names. One thread at a time may call it.
class SourceTap final : private ResultSink {
 public:
  const std::shared_ptr<PictureTap>& tap() const { return tap_; }

  /// `processor` must be the same each time, and outlive this.
  void offer(const Frame& frame, Processor& processor) {
    if (!tap_->has_requests()) return;
    if (!channel_) channel_ = processor.open({}, WhenFull::drop_oldest, *this);
    channel_->submit(frame);
  }

 private:
  Wanted wanted() const override {
    Wanted wanted;
    tap_->add_wanted(wanted);
    return wanted;
  }

  void on_result(const Result& result) override { tap_->on_result(result); }
  // A request just waits for the next frame. The camera's own channel reports a device that fails.
  void on_dropped(DropReason /*reason*/) override {}
  void on_error(std::string_view /*message*/) override {}
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  const std::shared_ptr<PictureTap> tap_ = std::make_shared<PictureTap>();
  std::unique_ptr<Channel> channel_;  // Last, since it calls the rest.
};

}  // namespace cutwater::output
