#include "pipeline/scheduler.hpp"

#include <atomic>
#include <utility>

#include "pipeline/frame_ring.hpp"

namespace cutwater {

/// The scheduler's mutex guards all that changes here.
class Scheduler::ScheduledChannel final : public Channel {
 public:
  ScheduledChannel(Scheduler& scheduler, std::unique_ptr<ChannelState> its_state,
                   const Stages& its_stages, WhenFull when_full, ResultSink& its_sink)
      : state(std::move(its_state)),
        sink(its_sink),
        stages(std::make_shared<const Stages>(its_stages)),
        scheduler_(scheduler),
        when_full_(when_full) {}

  ~ScheduledChannel() override {
    std::unique_lock lock(scheduler_.mutex_);
    closing = true;
    std::erase(scheduler_.line_, this);
    const FrameRing abandoned = std::exchange(ring, {});
    changed.wait(lock, [&] { return delivered == started; });
    lock.unlock();
    for (std::size_t i = 0; i < abandoned.size(); ++i) sink.on_dropped(DropReason::shutdown);
  }

  void submit(Frame frame) override {
    int dropped = 0;
    {
      std::unique_lock lock(scheduler_.mutex_);
      if (when_full_ == WhenFull::wait) {
        changed.wait(lock, [&] { return !ring.full(); });
        ring.push(std::move(frame), Clock::now());
      } else {
        dropped = ring.push_dropping(std::move(frame), Clock::now());
      }
      scheduler_.line_up(*this);
    }
    for (int i = 0; i < dropped; ++i) sink.on_dropped(DropReason::overload);
  }

  void flush() override {
    std::unique_lock lock(scheduler_.mutex_);
    changed.wait(lock, [&] { return ring.empty() && delivered == started; });
  }

  void set_stages(const Stages& new_stages) override {
    auto copy = std::make_shared<const Stages>(new_stages);
    const std::lock_guard lock(scheduler_.mutex_);
    stages = std::move(copy);
  }

  std::size_t waiting() const override {
    const std::lock_guard lock(scheduler_.mutex_);
    return ring.size();
  }

  /// A file's steps wait for the person detector, and so would the rest of their batch.
  bool runs_alone() const { return when_full_ == WhenFull::wait && finds_people(*stages); }

  enum class Turn { idle, in_line, taken };

  const std::unique_ptr<ChannelState> state;
  ResultSink& sink;
  std::shared_ptr<const Stages> stages;
  FrameRing ring;
  Turn turn = Turn::idle;
  std::uint64_t started = 0;
  std::uint64_t delivered = 0;
  std::condition_variable changed;
  std::atomic<bool> closing = false;

 private:
  Scheduler& scheduler_;
  WhenFull when_full_;
};

ChannelState& Scheduler::Job::state() const { return *channel_->state; }

ResultSink& Scheduler::Job::sink() const { return channel_->sink; }

bool Scheduler::Job::abandoned() const { return channel_->closing; }

std::unique_ptr<Channel> Scheduler::open(std::unique_ptr<ChannelState> state, const Stages& stages,
                                         WhenFull when_full, ResultSink& sink) {
  return std::make_unique<ScheduledChannel>(*this, std::move(state), stages, when_full, sink);
}

void Scheduler::line_up(ScheduledChannel& channel) {
  if (channel.turn != ScheduledChannel::Turn::idle || channel.ring.empty()) return;
  channel.turn = ScheduledChannel::Turn::in_line;
  line_.push_back(&channel);
  frame_ready_.notify_one();
}

bool Scheduler::wait(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return frame_ready_.wait(lock, stop, [&] { return !line_.empty(); });
}

std::vector<Scheduler::Job> Scheduler::take(Limit limit) {
  std::vector<Job> jobs;
  {
    const std::lock_guard lock(mutex_);
    const auto now = Clock::now();
    std::size_t pixels = 0;
    while (!line_.empty() && jobs.size() < limit.frames) {
      ScheduledChannel& channel = *line_.front();
      pixels += channel.ring.oldest().frame.picture.size().area();
      if (!jobs.empty() &&
          (pixels > limit.pixels || channel.runs_alone() || jobs.front().channel_->runs_alone())) {
        break;
      }
      line_.pop_front();

      auto [frame, queued] = channel.ring.pop();
      Job& job = jobs.emplace_back();
      job.frame = std::move(frame);
      job.stages = channel.stages;
      job.channel_ = &channel;
      job.number_ = channel.started++;
      job.waited_ = now - queued;
      channel.turn = ScheduledChannel::Turn::taken;
      channel.changed.notify_all();
    }
  }
  for (Job& job : jobs) {
    job.wanted = job.sink().wanted();
    job.sink().on_stage_time("queue", job.waited_);
  }
  return jobs;
}

void Scheduler::pass_turn(Job& job) {
  if (!std::exchange(job.has_turn_, false)) return;
  const std::lock_guard lock(mutex_);
  job.channel_->turn = ScheduledChannel::Turn::idle;
  line_up(*job.channel_);
}

template <class Deliver>
void Scheduler::deliver_in_order(Job job, Deliver deliver) {
  pass_turn(job);
  ScheduledChannel& channel = *job.channel_;
  std::unique_lock lock(mutex_);
  channel.changed.wait(lock, [&] { return channel.delivered == job.number_; });
  lock.unlock();
  deliver(channel.sink);
  job.frame = {};
  lock.lock();
  ++channel.delivered;
  channel.changed.notify_all();  // Under the lock, since the camera may go as soon as it is let go.
}

void Scheduler::finish(Job job, const Result& result) {
  deliver_in_order(std::move(job), [&](ResultSink& sink) { sink.on_result(result); });
}

void Scheduler::fail(Job job, std::string_view message) {
  deliver_in_order(std::move(job), [&](ResultSink& sink) {
    sink.on_error(message);
    sink.on_dropped(DropReason::error);
  });
}

void Scheduler::drop(Job job) {
  deliver_in_order(std::move(job), [](ResultSink& sink) { sink.on_dropped(DropReason::shutdown); });
}

}  // namespace cutwater
