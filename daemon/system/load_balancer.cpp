#include "daemon/system/load_balancer.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "cpu/processor.hpp"

namespace cutwater::daemon {
namespace {

/// A move costs a reconnect, so it must reduce the imbalance by this share of the camera's own
/// pixel rate.
constexpr double least_gain = 0.25;

}  // namespace

const gpu::Inventory& LoadBalancer::inventory() {
  std::call_once(found_, [this] { inventory_ = find_(); });
  return inventory_;
}

template <class Weight>
double LoadBalancer::total(Device device, const Weight& weight) const {
  double sum = 0;
  for (const Load& load : loads_) sum += load.device == device ? weight(load) : 0;
  return sum;
}

template <class Weight>
Device LoadBalancer::least_loaded(const Weight& weight) const {
  auto gpus = inventory_.devices;
  std::ranges::rotate(gpus, gpus.begin() + rank_ % std::ssize(gpus));
  return std::ranges::min(gpus, {}, [&](const auto& gpu) { return total(gpu.index, weight); })
      .index;
}

Device LoadBalancer::place(const DeviceChoice& choice) {
  if (choice.kind == DeviceChoice::Kind::cpu) return std::nullopt;
  const auto& gpus = inventory().devices;
  if (gpus.empty()) {
    if (choice.kind == DeviceChoice::Kind::cuda) {
      throw Error(fmt::format("device cuda needs a GPU: {}", inventory_.why_none));
    }
    std::call_once(warned_, [this] { log::warning("using the CPU: {}", inventory_.why_none); });
    return std::nullopt;
  }
  if (!choice.index) {
    const std::lock_guard lock(mutex_);
    return least_loaded([](const Load&) { return 1; });
  }
  if (std::ranges::count(gpus, *choice.index, &gpu::DeviceInfo::index) == 0) {
    throw Error(fmt::format("there is no GPU cuda:{}; `cutwater devices` lists the {} in this host",
                            *choice.index, gpus.size()));
  }
  return choice.index;
}

std::shared_ptr<LoadBalancer::Reservation> LoadBalancer::reserve(const DeviceChoice& choice) {
  const Device device = place(choice);
  const std::lock_guard lock(mutex_);
  return std::make_shared<Reservation>(
      *this, loads_.insert(loads_.end(), {device, device && !choice.index}));
}

bool LoadBalancer::allows(const DeviceChoice& choice, Device device) {
  const Device fresh = place(choice);
  return fresh && !choice.index ? device.has_value() : device == fresh;
}

Device LoadBalancer::best_for(const Load& load, double pixel_rate) const {
  // A camera that has not opened yet counts for nothing if it can still move, and otherwise for as
  // much as this one.
  const auto weight = [&](const Load& other) {
    return other.pixel_rate.value_or(other.may_move ? 0 : pixel_rate);
  };
  const Device best = least_loaded(weight);
  const double gain = total(load.device, weight) - total(best, weight);
  return gain > least_gain * pixel_rate ? best : load.device;
}

LoadBalancer::Reservation::~Reservation() {
  const std::lock_guard lock(balancer_.mutex_);
  balancer_.loads_.erase(load_);
}

Device LoadBalancer::Reservation::device() const {
  const std::lock_guard lock(balancer_.mutex_);
  return load_->device;
}

void LoadBalancer::Reservation::set_pixel_rate(double pixel_rate) {
  const std::lock_guard lock(balancer_.mutex_);
  if (load_->may_move) load_->device = balancer_.best_for(*load_, pixel_rate);
  load_->may_move = false;
  load_->pixel_rate = pixel_rate;
}

void LoadBalancer::Reservation::pin() {
  const std::lock_guard lock(balancer_.mutex_);
  load_->may_move = false;
}

std::unique_ptr<Processor> make_processor(Device device) {
  return device ? gpu::make_processor(*device) : cpu::make_processor();
}

}  // namespace cutwater::daemon
