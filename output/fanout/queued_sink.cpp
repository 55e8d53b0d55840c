#include "output/fanout/queued_sink.hpp"

#include <atomic>

#include "core/base/bounded_queue.hpp"

namespace cutwater::output {

/// All that the thread uses. The thread shares in owning it, since a stuck one outlives the sink.
class QueuedSink::Writer {
 public:
  Writer(std::unique_ptr<BlockingWriter> destination, const Options& options,
         const SinkContext& context)
      : destination_(std::move(destination)),
        reporter_(context.reporter),
        adapter_(options.container),
        // Sound comes in up to twice as many packets as the picture.
        queue_(options.queued_frames * (context.output.audio ? 3 : 1)) {}

  bool accepting() const { return Clock::now() >= retry_at_.load(); }
  bool needs_keyframe() const { return awaits_keyframe_ || destination_->needs_keyframe(); }

  void describe(OutputStatus& status) const { destination_->describe(status); }
  void on_stages_changed() { destination_->on_stages_changed(); }

  /// Comes before any other packet. These may be more than the queue holds.
  void enqueue_backlog(std::vector<Packet> packets) {
    const Packet last = packets.back();
    packets.pop_back();
    backlog_ = std::move(packets);
    awaits_keyframe_ = false;
    queue_.put(last);
  }

  void enqueue(const Packet& packet) {
    if (queue_.full()) {
      if (!destination_->is_connecting()) reporter_->fell_behind();
      discard_queue();
      awaits_keyframe_ = true;
      overflowed_ = true;
    }
    if (awaits_keyframe_ && !packet.keyframe) {
      if (overflowed_) count_dropped(packet);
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
        if (const auto packet = queue_.take(std::chrono::seconds(1))) {
          for (const Packet& earlier : std::exchange(backlog_, {})) handle(earlier);
          handle(*packet);
        }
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
      count_dropped(packet);
    } else {
      restarting_ = false;
      for (const Packet& adapted : adapter_.adapt(packet)) {
        if (destination_->write(adapted)) reporter_->recovered();
      }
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

  void count_dropped(const Packet& packet) const {
    if (packet.track == Track::video) reporter_->dropped();
  }

  void discard_queue() {
    for (const Packet& packet : queue_.take_all()) {
      if (!is_pause(packet)) count_dropped(packet);
    }
  }

  const std::unique_ptr<BlockingWriter> destination_;
  const std::shared_ptr<OutputReporter> reporter_;
  CodecAdapter adapter_;
  BoundedQueue<Packet> queue_;
  std::vector<Packet> backlog_;  ///< It is handed over with the queue's first packet.
  std::atomic<Clock::time_point> retry_at_{Clock::time_point::min()};
  /// Packets are missing, so nothing but a keyframe can be decoded next.
  std::atomic<bool> awaits_keyframe_ = true;
  bool overflowed_ = false;  ///< Only the stream that delivers uses it.
  bool restarting_ = false;  ///< Only the writer's thread uses it.
};

QueuedSink::QueuedSink(std::unique_ptr<BlockingWriter> destination, const Options& options,
                       const SinkContext& context)
    : Sink(context),
      options_(options),
      writer_(std::make_shared<Writer>(std::move(destination), options, context)),
      thread_([writer = writer_] { writer->run(); }) {}

QueuedSink::~QueuedSink() {
  writer_->finish();
  thread_.wait_until(std::max(deadline_, Clock::now()));
}

bool QueuedSink::wants_frames() const { return writer_->accepting(); }

bool QueuedSink::needs_keyframe() const { return writer_->needs_keyframe(); }

void QueuedSink::describe(OutputStatus& status) const { writer_->describe(status); }

void QueuedSink::start_with(std::span<const Packet> recent) {
  if (!options_.starts_at_last_keyframe) return;
  std::vector<Packet> backlog;
  for (const Packet& packet : recent) {
    if (auto wanted = select(packet)) backlog.push_back(std::move(*wanted));
  }
  if (!backlog.empty()) writer_->enqueue_backlog(std::move(backlog));
}

void QueuedSink::deliver(const Packet& packet) {
  paused_ = false;
  writer_->enqueue(packet);
}

void QueuedSink::pause() {
  if (!std::exchange(paused_, true)) writer_->enqueue_pause();
}

void QueuedSink::on_stages_changed() { writer_->on_stages_changed(); }

void QueuedSink::finish(Clock::time_point deadline) {
  deadline_ = deadline;
  writer_->finish();
}

}  // namespace cutwater::output
