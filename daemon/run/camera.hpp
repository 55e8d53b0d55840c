#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/processor.hpp"
#include "daemon/config/config.hpp"
#include "daemon/run/connection.hpp"
#include "daemon/run/metrics.hpp"
#include "daemon/run/picture_tap.hpp"
#include "ingest/live_source.hpp"
#include "output/camera_outputs.hpp"
#include "output/events/camera_events.hpp"

namespace cutwater::daemon {

/// One running camera: its source feeds a processor's channel, whose results go to its outputs
/// and events. Any thread may call it.
class Camera final : ingest::SourceObserver, ResultSink {
 public:
  /// What cameras share. All of it must outlive them.
  struct Surroundings {
    Processor& processor;
    StageMetrics& stage_metrics;
    output::EventHub& events;
    output::RtspServer* rtsp;
  };

  Camera(CameraSettings settings, const Surroundings& surroundings);

  const CameraSettings& settings() const { return settings_; }
  const Processor& processor() const { return processor_; }
  Connection::Status status() const { return connection_.status(); }
  double frame_rate() const { return metrics_.frame_rate(); }
  std::vector<output::OutputStatus> output_status() const;
  /// Set once the decoder has found the GPU beyond use.
  std::optional<std::string> fatal_error() const;
  PictureTap& tap() { return tap_; }
  void expose(Exposition& exposition) const;

  /// Begins to stop and returns at once, so that many cameras can stop side by side.
  void request_stop();
  /// Waits for the recordings and ends open motions, but does not wait for the source.
  void finish();

 private:
  void on_received() override { metrics_.on_received(); }
  void on_frame(Frame frame) override { channel_->submit(std::move(frame)); }
  void on_decode_time(Duration duration) override { metrics_.on_stage_time("decode", duration); }
  void on_up(const ingest::StreamInfo& stream) override;
  void on_down(std::string_view error) override;
  void on_ended() override;
  void on_device_lost(std::string_view error) override;

  Wanted wanted() const override;
  void on_result(const Result& result) override;
  void on_dropped(DropReason reason) override { metrics_.on_dropped(reason); }
  void on_error(std::string_view message) override { connection_.on_error(message); }
  void on_stage_time(std::string_view stage, Duration duration) override {
    metrics_.on_stage_time(stage, duration);
  }

  void announce_outage();

  /// Where results go, until `finish`.
  struct Consumers {
    output::CameraEvents events;
    output::CameraOutputs outputs;
  };

  CameraSettings settings_;
  Processor& processor_;
  CameraMetrics metrics_;
  Connection connection_;
  PictureTap tap_;

  mutable std::mutex mutex_;
  std::unique_ptr<Consumers> consumers_;
  std::optional<std::string> fatal_error_;

  // Last, so that frames stop before anything that they reach is destroyed.
  std::unique_ptr<Channel> channel_;
  ingest::LiveSource source_;
};

}  // namespace cutwater::daemon
