#include "gpu/engine/stage_timer.hpp"

namespace cutwater::gpu {

void StageTimer::mark(std::string_view stage, std::span<Program* const> programs) {
  if (events_.size() == intervals_.size()) events_.emplace_back(stream_.device());
  events_[intervals_.size()].record(stream_);
  intervals_.push_back({stage, {programs.begin(), programs.end()}});
}

void StageTimer::finish() {
  events_[intervals_.size() - 1].synchronize();
  for (std::size_t i = 1; i < intervals_.size(); ++i) {
    if (intervals_[i].programs.empty()) continue;
    const Duration duration = events_[i].since(events_[i - 1]);
    for (Program* program : intervals_[i].programs)
      program->add_time(intervals_[i].stage, duration);
  }
}

}  // namespace cutwater::gpu
