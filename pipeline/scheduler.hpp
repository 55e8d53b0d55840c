#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "pipeline/processor.hpp"

namespace cutwater {

/// What a back end keeps for one camera. Only the job that has the camera's turn may use it.
class ChannelState {
 public:
  virtual ~ChannelState() = default;
};

/// Hands the frames of a processor's channels to its workers, first come first served.
///
/// A camera's frames take turns: the next starts when the last has passed the turn on, which on a
/// GPU is well before it is done. Results still reach the sink in order. Any thread may call it.
class Scheduler {
  class ScheduledChannel;

 public:
  /// One frame that a worker is processing. It must end in `finish`, `fail` or `drop`.
  class Job {
   public:
    Frame frame;
    std::shared_ptr<const Stages> stages;
    Wanted wanted;

    ChannelState& state() const;
    ResultSink& sink() const;
    /// Whether its channel is closing, so that the job should be dropped if it is slow.
    bool abandoned() const;

   private:
    friend class Scheduler;

    ScheduledChannel* channel_ = nullptr;
    std::uint64_t number_ = 0;
    Duration waited_{};
    bool has_turn_ = true;
  };

  /// The most that a worker takes at once. One frame is always allowed.
  struct Limit {
    std::size_t frames = 1;
    std::size_t pixels = 0;
  };

  std::unique_ptr<Channel> open(std::unique_ptr<ChannelState> state, const Stages& stages,
                                WhenFull when_full, ResultSink& sink);

  /// Waits until a frame is ready; false if asked to stop.
  bool wait(const std::stop_token& stop);
  /// The frames that are ready now, at most one a camera; perhaps none.
  std::vector<Job> take(Limit limit);

  void pass_turn(Job& job);
  void finish(Job job, const Result& result);
  void fail(Job job, std::string_view message);
  /// For a job that was abandoned.
  void drop(Job job);

 private:
  /// Queues the camera if it has a frame and no job holds its turn. Needs the lock.
  void line_up(ScheduledChannel& channel);
  template <class Deliver>
  void deliver_in_order(Job job, Deliver deliver);

  std::mutex mutex_;
  std::condition_variable_any frame_ready_;
  std::deque<ScheduledChannel*> line_;
};

}  // namespace cutwater
