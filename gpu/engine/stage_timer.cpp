#include "gpu/engine/stage_timer.hpp"

namespace cutwater::gpu {

void Timeline::mark(std::string_view stage, std::span<Program* const> programs) {
  if (events_.size() == stretches_.size()) events_.emplace_back();
  events_[stretches_.size()].record(stream_);
  stretches_.push_back({stage, {programs.begin(), programs.end()}});
}

void Timeline::finish() {
  events_[stretches_.size() - 1].synchronize();
  for (std::size_t i = 1; i < stretches_.size(); ++i) {
    if (stretches_[i].programs.empty()) continue;
    const Duration duration = events_[i].since(events_[i - 1]);
    for (Program* program : stretches_[i].programs)
      program->add_time(stretches_[i].stage, duration);
  }
}

}  // namespace cutwater::gpu
