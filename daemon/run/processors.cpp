#include "daemon/run/processors.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/log.hpp"

namespace cutwater::daemon {
namespace {

constexpr Metric gpu_memory_used{"cutwater_gpu_memory_used_bytes",
                                 "Memory in use on a GPU, by any process."};
constexpr Metric gpu_memory_total{"cutwater_gpu_memory_total_bytes", "Memory that a GPU has."};
constexpr Metric pool_bytes{"cutwater_pool_bytes",
                            "Memory that cutwater holds for a GPU's frames, scratch and models."};

}  // namespace

std::vector<Processors::RunningDevice*> Processors::started() const {
  std::vector<RunningDevice*> all;
  const std::lock_guard lock(mutex_);
  all.reserve(started_.size());
  for (const auto& each : started_) all.push_back(each.get());
  return all;
}

Processors::RunningDevice& Processors::on(Device device) {
  for (RunningDevice* each : started()) {
    if (each->device == device) return *each;
  }
  // Not under the lock: a GPU takes seconds to start, and health checks must not wait for it.
  std::unique_ptr<RunningDevice> made(new RunningDevice{device, make_(device)});
  const std::lock_guard lock(mutex_);
  return *started_.emplace_back(std::move(made));
}

bool Processors::make_progress(Duration limit) const {
  return std::ranges::all_of(
      started(), [&](const RunningDevice* each) { return each->processor->busy_for() <= limit; });
}

std::optional<std::string> Processors::fatal_error() const {
  for (const RunningDevice* each : started()) {
    if (auto error = each->processor->fatal_error()) return each->processor->name() + ": " + *error;
  }
  return std::nullopt;
}

void Processors::measure_memory() {
  std::map<std::string, gpu::MemoryUse> measured;
  for (const RunningDevice* each : started()) {
    const Processor& processor = *each->processor;
    try {
      if (const Device gpu = processor.cuda_device()) {
        measured.emplace(processor.name(), gpu::memory_use(*gpu));
      }
    } catch (const Error& error) {
      log::debug("{}: {}", processor.name(), error.what());  // Its lanes report the cause.
    }
  }
  const std::lock_guard lock(mutex_);
  memory_ = std::move(measured);
}

void Processors::expose(Exposition& exposition) const {
  const std::lock_guard lock(mutex_);
  for (const auto& each : started_) each->stages.expose(exposition);
  for (const auto& [device, use] : memory_) {
    exposition.gauge(gpu_memory_used, {{"device", device}}, use.used);
    exposition.gauge(gpu_memory_total, {{"device", device}}, use.total);
    exposition.gauge(pool_bytes, {{"device", device}, {"memory", "device"}}, use.device_buffers);
    exposition.gauge(pool_bytes, {{"device", device}, {"memory", "pinned"}}, use.pinned_buffers);
  }
}

}  // namespace cutwater::daemon
