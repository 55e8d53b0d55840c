#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/run/exposition.hpp"
#include "output/observer.hpp"
#include "pipeline/result.hpp"

namespace cutwater::daemon {

/// How long each stage takes on one device, over all its cameras. Any thread may call it.
class StageMetrics {
 public:
  explicit StageMetrics(std::string device) : device_(std::move(device)) {}

  void observe(std::string_view stage, Duration duration);
  void expose(Exposition& exposition) const;

 private:
  std::string device_;
  mutable std::mutex mutex_;
  std::map<std::string, prometheus::Histogram, std::less<>> stages_;
};

struct MeanStageTime {
  std::string stage;
  Duration time;
};

/// One camera's frames and outputs. Any thread may call it.
class CameraMetrics final : public output::OutputObserver {
 public:
  CameraMetrics(const CameraSettings& camera, StageMetrics& stages);

  /// Adds and removes series. The outputs that `camera` lacks must have finished.
  void configure(const CameraSettings& camera);

  void on_received();
  void on_processed(const Result& result);
  void on_dropped(DropReason reason);
  void on_stage_time(std::string_view stage, Duration duration);

  void on_output_latency(std::string_view output, Duration latency) override;
  void on_encode_time(Duration duration) override;
  void on_output_dropped(std::string_view output) override;
  void on_output_error(std::string_view output, std::string_view message) override;

  /// Frames processed each second, lately.
  double frame_rate() const;
  /// From a frame's last packet to its stages being done, lately.
  Duration latency() const;
  /// A frame's time in each stage that ran lately, in the order that they run.
  std::vector<MeanStageTime> stage_times() const;
  /// Whether that output has written or sent a frame in the last two seconds.
  bool is_sending(const std::string& output) const;
  void expose(Exposition& exposition) const;

 private:
  /// Read in one piece, so that every scrape adds up.
  struct Frames {
    std::int64_t received = 0;
    std::int64_t processed = 0;
    std::map<DropReason, std::int64_t> dropped;
    std::optional<double> foreground_ratio;
    int people_held = 0;
  };

  struct Output {
    Output();

    prometheus::Histogram latency;
    std::int64_t dropped = 0;
    std::int64_t errors = 0;
    Clock::time_point last_sent = Clock::time_point::min();
  };

  /// A mean of the last dozen or so values.
  struct Recent {
    void add(Duration value);

    Duration mean{};
    Clock::time_point updated = Clock::time_point::min();
  };

  Output& output_named(std::string_view name) { return outputs_.find(name)->second; }

  std::string camera_;
  StageMetrics& stages_;
  prometheus::Histogram latency_;

  mutable std::mutex mutex_;
  std::map<std::string, Output, std::less<>> outputs_;
  std::vector<std::pair<std::string, Recent>> recent_stages_;
  Recent recent_latency_;
  Frames frames_;
  std::map<std::string_view, std::int64_t> unconverged_;  ///< For each stage that has solved.
  /// A ring buffer of the times at which the latest frames were done.
  std::array<Clock::time_point, 32> done_{};
};

}  // namespace cutwater::daemon
