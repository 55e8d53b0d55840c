#pragma once

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "output/fanout/sink.hpp"

namespace cutwater::output {

/// The sinks that share one stream of packets. Any thread may call it.
class SinkSet {
 public:
  /// How long a sink that is told to finish may take to write what it holds.
  static constexpr std::chrono::milliseconds time_to_finish{1500};

  void add(Sink& sink) {
    const std::lock_guard lock(mutex_);
    members_.push_back({&sink, Clock::now()});
  }

  /// Tells the sink to finish, and never calls it again.
  void remove(Sink& sink) {
    const std::lock_guard lock(mutex_);
    std::erase_if(members_, [&](const Member& member) { return member.sink == &sink; });
    sink.finish(Clock::now() + time_to_finish);
  }

  /// Visits the sinks that had been added by the time `added_by`.
  template <class Visit>
  void for_each(const Visit& visit, Clock::time_point added_by = Clock::time_point::max()) const {
    const std::shared_lock lock(mutex_);
    for (const Member& member : members_) {
      if (member.added <= added_by) visit(*member.sink);
    }
  }

  template <class Test>
  bool any(const Test& test, Clock::time_point added_by = Clock::time_point::max()) const {
    const std::shared_lock lock(mutex_);
    return std::ranges::any_of(members_, [&](const Member& member) {
      return member.added <= added_by && test(*member.sink);
    });
  }

  bool any_wants_frames() const {
    return any([](const Sink& sink) { return sink.wants_frames(); });
  }

 private:
  struct Member {
    Sink* sink;
    Clock::time_point added;
  };

  mutable std::shared_mutex mutex_;
  std::vector<Member> members_;
};

}  // namespace cutwater::output
