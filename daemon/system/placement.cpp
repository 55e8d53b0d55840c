#include "daemon/system/placement.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "cpu/processor.hpp"

namespace cutwater::daemon {

Device Placement::place(const DeviceChoice& choice) {
  if (choice.kind == DeviceChoice::Kind::cpu) return std::nullopt;
  if (!inventory_) {
    inventory_ = find_();
    loads_.resize(inventory_->devices.size());
  }
  if (loads_.empty()) {
    if (choice.kind == DeviceChoice::Kind::cuda) {
      throw Error(fmt::format("device cuda needs a GPU: {}", inventory_->why_none));
    }
    if (!std::exchange(warned_, true)) log::warning("using the CPU: {}", inventory_->why_none);
    return std::nullopt;
  }
  const std::size_t position = choice.index ? position_of(*choice.index) : least_loaded();
  ++loads_[position];
  return inventory_->devices[position].index;
}

std::size_t Placement::least_loaded() const {
  std::size_t position = rank_ % loads_.size();
  const int least = std::ranges::min(loads_);
  while (loads_[position] != least) position = (position + 1) % loads_.size();
  return position;
}

std::size_t Placement::position_of(int index) const {
  const auto& devices = inventory_->devices;
  const auto found = std::ranges::find(devices, index, &gpu::DeviceInfo::index);
  if (found == devices.end()) {
    throw Error(fmt::format("there is no GPU cuda:{}; `cutwater devices` lists the {} in this host",
                            index, devices.size()));
  }
  return found - devices.begin();
}

std::unique_ptr<Processor> make_processor(Device device) {
  return device ? gpu::make_processor(*device) : cpu::make_processor();
}

}  // namespace cutwater::daemon
