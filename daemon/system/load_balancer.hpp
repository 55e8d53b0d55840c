#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "daemon/config/device_choice.hpp"
#include "gpu/processor.hpp"

namespace cutwater::daemon {

/// A GPU's index, or none for the CPU.
using Device = std::optional<int>;

/// Decides which device takes each camera or file. It must outlive its reservations.
/// Any thread may call it.
///
/// A camera's pixel rate is known only once its stream is open, and opening it needs a device. So
/// it starts on the GPU with the fewest cameras, and may be sent to another once, before its first
/// frame. By then it has learned nothing that a move would lose.
class LoadBalancer {
  struct Load {
    Device device;
    bool may_move = false;
    std::optional<double> pixel_rate;
  };

 public:
  /// One camera's share of a device, for as long as it lives. Any thread may call it.
  class Reservation {
   public:
    Reservation(LoadBalancer& balancer, std::list<Load>::iterator load)
        : balancer_(balancer), load_(load) {}
    ~Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

    Device device() const;
    /// Notes the camera's pixels a second. The first call may change `device`.
    void set_pixel_rate(double pixel_rate);
    /// Rules out a move from now on.
    void pin();

   private:
    LoadBalancer& balancer_;
    std::list<Load>::iterator load_;
  };

  /// Among equally loaded GPUs, number `rank` modulo their count goes first, so that the instances
  /// on one host start on different ones. `find` is not called while only the CPU is chosen.
  explicit LoadBalancer(int rank = 0, std::function<gpu::Inventory()> find = gpu::find_devices)
      : rank_(rank), find_(std::move(find)) {}

  /// The GPU with the fewest reservations, where there is a choice. Warns once if `auto` finds no
  /// GPU, and throws an Error if one was asked for.
  Device place(const DeviceChoice& choice);
  /// A reservation on the device that `place` gives.
  std::shared_ptr<Reservation> reserve(const DeviceChoice& choice);
  /// Whether a camera on `device` may stay there under `choice`. Throws as `place` does.
  bool allows(const DeviceChoice& choice, Device device);

 private:
  const gpu::Inventory& inventory();
  /// These need the lock. `weight` gives a Load's share of its GPU.
  template <class Weight>
  double total(Device device, const Weight& weight) const;
  template <class Weight>
  Device least_loaded(const Weight& weight) const;
  Device best_for(const Load& load, double pixel_rate) const;

  const int rank_;
  const std::function<gpu::Inventory()> find_;
  std::once_flag found_;
  std::once_flag warned_;
  gpu::Inventory inventory_;

  mutable std::mutex mutex_;
  std::list<Load> loads_;
};

std::unique_ptr<Processor> make_processor(Device device);

}  // namespace cutwater::daemon
