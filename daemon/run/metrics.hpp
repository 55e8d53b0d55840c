#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/result.hpp"
#include "daemon/config/config.hpp"
#include "daemon/run/exposition.hpp"
#include "output/observer.hpp"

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

/// One camera's frames and outputs. Any thread may call it.
class CameraMetrics final : public output::OutputObserver {
 public:
  CameraMetrics(const CameraSettings& camera, StageMetrics& stages);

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
  void expose(Exposition& exposition) const;

 private:
  /// Read in one piece, so that every scrape adds up.
  struct Frames {
    std::int64_t received = 0;
    std::int64_t processed = 0;
    std::map<DropReason, std::int64_t> dropped;
    std::optional<double> foreground_ratio;
  };

  struct Output {
    Output();

    prometheus::Histogram latency;
    std::atomic<std::int64_t> dropped = 0;
    std::atomic<std::int64_t> errors = 0;
  };

  Output& output_named(std::string_view name) { return outputs_.find(name)->second; }

  std::string camera_;
  StageMetrics& stages_;
  prometheus::Histogram latency_;
  std::map<std::string, Output, std::less<>> outputs_;

  mutable std::mutex mutex_;
  Frames frames_;
  /// When the latest frames were done, by their number modulo the size.
  std::array<Clock::time_point, 32> done_{};
};

}  // namespace cutwater::daemon
