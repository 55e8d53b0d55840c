#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "daemon/config/device_choice.hpp"
#include "gpu/processor.hpp"

namespace cutwater::daemon {

/// A GPU's index, or none for the CPU.
using Device = std::optional<int>;

/// Decides which device takes each camera or file. For one thread.
class Placement {
 public:
  /// Among equally loaded GPUs, number `rank` modulo their count goes first, so that the instances
  /// on one host start on different ones. `find` is not called while only the CPU is chosen.
  explicit Placement(int rank = 0, std::function<gpu::Inventory()> find = gpu::find_devices)
      : rank_(rank), find_(std::move(find)) {}

  /// The GPU with the fewest cameras, where there is a choice. Warns once if `auto` finds no GPU,
  /// and throws an Error if one was asked for.
  Device place(const DeviceChoice& choice);

 private:
  std::size_t least_loaded() const;
  std::size_t position_of(int index) const;

  int rank_;
  std::function<gpu::Inventory()> find_;
  std::optional<gpu::Inventory> inventory_;
  std::vector<int> loads_;
  bool warned_ = false;
};

std::unique_ptr<Processor> make_processor(Device device);

}  // namespace cutwater::daemon
