#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/run/metrics.hpp"
#include "daemon/run/object_feed.hpp"
#include "daemon/run/processors.hpp"
#include "daemon/run/scene_services.hpp"
#include "daemon/run/source_monitor.hpp"
#include "daemon/run/time_rebaser.hpp"
#include "ingest/live_source.hpp"
#include "output/camera_outputs.hpp"
#include "output/events/camera_events.hpp"
#include "pipeline/picture_tap.hpp"

namespace cutwater::daemon {

/// One running camera: its source feeds a processor's channel, whose results go to its outputs
/// and events. One thread at a time may change or stop it, and any thread may call the rest.
class Camera final : ingest::SourceObserver, ResultSink {
 public:
  /// What cameras share. These must outlive the cameras, but `rtsp` only their RTSP outputs.
  struct Services {
    Processors::RunningDevice& device;
    output::EventHub& events;
    SceneServices& scenes;
    output::RtspServer* rtsp;
  };

  Camera(const CameraSettings& settings, std::shared_ptr<LoadBalancer::Reservation> reservation,
         const Services& services);

  const std::string& name() const { return name_; }
  std::shared_ptr<const CameraSettings> settings() const;
  Device device() const { return device_; }
  const Processor& processor() const { return processor_; }
  SourceMonitor::Status status() const { return monitor_.status(); }
  double frame_rate() const { return metrics_.frame_rate(); }
  Duration latency() const { return metrics_.latency(); }
  std::vector<MeanStageTime> stage_times() const { return metrics_.stage_times(); }
  std::vector<output::OutputStatus> output_status() const;
  bool is_sending(const std::string& output) const { return metrics_.is_sending(output); }
  output::MotionStatus motion_status() const;
  /// Set once the decoder has found the GPU beyond use.
  std::optional<std::string> fatal_error() const;
  /// Whether it has been assigned to another GPU. It drops its frames until it is restarted there.
  bool is_misplaced() const { return misplaced_; }
  /// Gives the pictures after the camera's stages.
  PictureTap& tap() { return tap_; }
  /// Gives those of one output. Null unless it runs with exactly these settings.
  std::shared_ptr<PictureTap> tap_of(const output::OutputSettings& output) const;
  ObjectFeed& objects() { return objects_; }
  void expose(Exposition& exposition) const;

  /// Comes before a change. If the stages will differ, no motion's picture from the old ones goes
  /// out after this, since the same change may add a place for it to go.
  void expect_stages(const Stages& next);
  /// A change has three steps, which all cameras take together, since one may want the RTSP path
  /// or the folder that another gives up. The first begins to stop all outputs but these.
  void begin_change(const std::vector<output::OutputSettings>& outputs);
  void wait_for_stopped();
  void complete_change(const CameraSettings& next, output::RtspServer* rtsp);

  /// Begins to stop and returns at once, so that many cameras can stop side by side.
  void request_stop();
  /// Waits for the recordings and sends `motion_end` for zones that still have motion, but does not
  /// wait for the source.
  void finish();
  /// Finishes, and frees all that is large, whoever still holds this camera. Returns its
  /// reservation.
  std::shared_ptr<LoadBalancer::Reservation> close();

 private:
  void on_received() override { metrics_.on_received(); }
  bool wants_pictures() const override;
  bool wants_packets() const override { return wants_packets_; }
  bool wants_audio() const override { return wants_audio_; }
  void on_packet(const Packet& packet) override;
  void on_audio_format(const std::shared_ptr<const StreamFormat>& format) override;
  void on_frame(Frame frame) override;
  void on_decode_time(Duration duration) override { metrics_.on_stage_time("decode", duration); }
  void on_up(const ingest::StreamInfo& stream) override;
  void on_down(std::string_view error) override;
  void on_ended() override;
  void on_device_lost(std::string_view error) override;

  Wanted wanted() const override;
  StepServices services() const override;
  void on_result(const Result& result) override;
  void on_dropped(DropReason reason) override;
  void on_error(std::string_view message) override { monitor_.on_error(message); }
  void on_stage_time(std::string_view stage, Duration duration) override {
    metrics_.on_stage_time(stage, duration);
  }

  /// Tells the source what these settings need of it.
  void set_demand(const CameraSettings& settings);
  void open_source(const ingest::SourceSettings& source);
  void close_source(const CameraSettings& next);
  void switch_stages(const CameraSettings& next);
  void announce_outage();

  /// Sets a member that other threads read, and destroys its old value outside the lock.
  template <class T>
  void replace(T& member, T value);

  /// Where results go, until `finish`.
  struct Consumers {
    output::CameraEvents events;
    output::CameraOutputs outputs;
  };

  const std::string name_;
  const Device device_;
  Processor& processor_;
  SceneServices& scenes_;
  std::shared_ptr<LoadBalancer::Reservation> reservation_;
  std::atomic<bool> misplaced_ = false;
  std::atomic<bool> wants_packets_ = false;
  std::atomic<bool> wants_audio_ = false;
  std::atomic<bool> always_decodes_ = true;
  CameraMetrics metrics_;
  SourceMonitor monitor_;
  PictureTap tap_;
  ObjectFeed objects_;

  /// Held while a frame is submitted, so that whoever holds it is between two frames.
  std::mutex intake_;
  TimeRebaser rebaser_;

  /// Guards the rest, and is never held while waiting. The thread that changes the camera needs it
  /// only to write.
  mutable std::mutex mutex_;
  std::shared_ptr<const CameraSettings> settings_;
  StepServices step_services_;
  std::unique_ptr<Consumers> consumers_;
  std::optional<std::string> fatal_error_;
  /// When the first frame since the last result failed.
  std::optional<Clock::time_point> failing_since_;

  // Last, so that frames stop before anything that they reach is destroyed.
  std::unique_ptr<Channel> channel_;
  std::optional<ingest::LiveSource> source_;
};

}  // namespace cutwater::daemon
