#include "output/fanout/queued_sink.hpp"

#include <atomic>

#include "core/base/bounded_queue.hpp"

namespace cutwater::output {

/// All that the thread uses. The thread shares in owning it, since a stuck one outlives the sink.
class QueuedSink::Writer {
 public:
  Writer(std::unique_ptr<BlockingWriter> destination, std::size_t capacity,
         std::shared_ptr<OutputReporter> reporter)
      : destination_(std::move(destination)), reporter_(std::move(reporter)), queue_(capacity) {}

  bool accepting() const { return Clock::now() >= retry_at_.load(); }
  bool needs_keyframe() const { return awaits_keyframe_ || destination_->needs_keyframe(); }

  void describe(OutputStatus& status) const { destination_->describe(status); }

  void enqueue(const Packet& packet) {
    if (queue_.full()) {
      if (!destination_->is_connecting()) reporter_->fell_behind();
      discard_queue();
      awaits_keyframe_ = true;
      overflowed_ = true;
    }
    if (awaits_keyframe_ && !packet.keyframe) {
      if (overflowed_) reporter_->dropped();
      return;
    }
    awaits_keyframe_ = false;
    overflowed_ = false;
    queue_.put(packet);
  }

  void enqueue_pause() {
    if (queue_.full()) discard_queue();
    awaits_keyframe_ = true;
    queue_.put(Packet{});
  }

  void finish() {
    queue_.close();
    destination_->cancel();
  }

  void run() {
    while (!queue_.finished()) {
      attempt([&] {
        if (const auto packet = queue_.take(std::chrono::seconds(1))) handle(*packet);
        destination_->poll();
      });
    }
    attempt([&] { destination_->close(); });
  }

 private:
  static bool is_pause(const Packet& packet) { return packet.payload.av_packet() == nullptr; }

  void handle(const Packet& packet) {
    if (is_pause(packet)) {
      destination_->close();
    } else if (!accepting() || (restarting_ && !packet.keyframe)) {
      awaits_keyframe_ = true;
      reporter_->dropped();
    } else {
      restarting_ = false;
      if (!destination_->write(packet)) return;
      reporter_->recovered();
    }
  }

  template <class Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const std::exception& error) {
      restarting_ = true;
      awaits_keyframe_ = true;
      retry_at_ = Clock::now() + reporter_->failed(error);
      destination_->abandon();
    }
  }

  void discard_queue() {
    for (const Packet& packet : queue_.take_all()) {
      if (!is_pause(packet)) reporter_->dropped();
    }
  }

  const std::unique_ptr<BlockingWriter> destination_;
  const std::shared_ptr<OutputReporter> reporter_;
  BoundedQueue<Packet> queue_;
  std::atomic<Clock::time_point> retry_at_{Clock::time_point::min()};
  /// Packets are missing, so nothing but a keyframe can be decoded next.
  std::atomic<bool> awaits_keyframe_ = true;
  bool overflowed_ = false;  ///< Only the stream that delivers uses it.
  bool restarting_ = false;  ///< Only the writer's thread uses it.
};

QueuedSink::QueuedSink(std::unique_ptr<BlockingWriter> destination, const Options& options,
                       const std::shared_ptr<OutputReporter>& reporter)
    : Sink(reporter),
      shows_no_signal_(options.shows_no_signal),
      writer_(std::make_shared<Writer>(std::move(destination), options.queued_packets, reporter)),
      thread_([writer = writer_] { writer->run(); }) {}

QueuedSink::~QueuedSink() {
  writer_->finish();
  thread_.wait_until(std::max(deadline_, Clock::now()));
}

bool QueuedSink::wants_frames() const { return writer_->accepting(); }

bool QueuedSink::needs_keyframe() const { return writer_->needs_keyframe(); }

void QueuedSink::describe(OutputStatus& status) const { writer_->describe(status); }

void QueuedSink::deliver(const Packet& packet) {
  paused_ = false;
  writer_->enqueue(packet);
}

void QueuedSink::pause() {
  if (!std::exchange(paused_, true)) writer_->enqueue_pause();
}

void QueuedSink::finish(Clock::time_point deadline) {
  deadline_ = deadline;
  writer_->finish();
}

}  // namespace cutwater::output
