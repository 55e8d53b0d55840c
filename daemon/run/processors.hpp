#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "daemon/run/metrics.hpp"
#include "daemon/system/load_balancer.hpp"
#include "gpu/runtime/memory_use.hpp"

namespace cutwater::daemon {

/// Owns one processor for each device in use, and must outlive the cameras. One thread at a time
/// may call `on`, and any thread the rest.
class Processors {
 public:
  using Make = std::function<std::unique_ptr<Processor>(Device)>;

  struct RunningDevice {
    Device device;
    std::unique_ptr<Processor> processor;
    StageMetrics stages{processor->name()};
  };

  explicit Processors(Make make = make_processor) : make_(std::move(make)) {}

  /// Starts the device's processor at the first call, or throws an Error.
  RunningDevice& on(Device device);

  /// Whether no worker has been at one piece of work for longer than `limit`.
  bool make_progress(Duration limit) const;
  std::optional<std::string> fatal_error() const;

  /// Separate from `expose`, since a busy driver must not delay a scrape.
  void measure_memory();
  void expose(Exposition& exposition) const;

 private:
  std::vector<RunningDevice*> started() const;

  const Make make_;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<RunningDevice>> started_;
  std::map<std::string, gpu::MemoryUse> memory_;  ///< By the processor's name.
};

}  // namespace cutwater::daemon
