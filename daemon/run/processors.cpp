#include "daemon/run/processors.hpp"

#include <algorithm>

namespace cutwater::daemon {

Processor& Processors::on(Device device) {
  const std::lock_guard lock(mutex_);
  auto found = processors_.find(device);
  if (found == processors_.end()) found = processors_.emplace(device, make_processor(device)).first;
  return *found->second;
}

bool Processors::make_progress(Duration limit) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(processors_,
                             [&](const auto& each) { return each.second->busy_for() <= limit; });
}

std::optional<std::string> Processors::fatal_error() const {
  const std::lock_guard lock(mutex_);
  for (const auto& [device, processor] : processors_) {
    if (auto error = processor->fatal_error()) return processor->name() + ": " + *error;
  }
  return std::nullopt;
}

}  // namespace cutwater::daemon
