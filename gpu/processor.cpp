#include "gpu/processor.hpp"

#include <deque>

#include <fmt/core.h>

#include "gpu/engine/lane.hpp"
#include "gpu/runtime/memory.hpp"
#include "pipeline/workers.hpp"

namespace cutwater::gpu {
namespace {

class GpuProcessor final : public Processor {
 public:
  GpuProcessor(int device, int lanes) : device_(device) {
    for (int i = 0; i < lanes; ++i) {
      workers_.start("gpu-lane", [&lane = lanes_.emplace_back(device_)] { return lane.work(); });
    }
  }

  std::string name() const override { return fmt::format("cuda:{}", device_.index); }
  std::optional<int> cuda_device() const override { return device_.index; }
  Allocator host_allocator() const override { return pinned_allocator(device_.index); }
  Duration busy_for() const override { return workers_.busy_for(); }
  std::optional<std::string> fatal_error() const override { return device_.lost(); }

  std::unique_ptr<Channel> open(const Stages& stages, WhenFull when_full,
                                ResultSink& sink) override {
    return device_.scheduler.open(std::make_unique<GpuChannelState>(device_.index), stages,
                                  when_full, sink);
  }

 private:
  DeviceState device_;
  std::deque<Lane> lanes_;
  Workers workers_{device_.scheduler};
};

}  // namespace

std::unique_ptr<Processor> make_processor(int device, int lanes) {
  return std::make_unique<GpuProcessor>(device, lanes);
}

}  // namespace cutwater::gpu
