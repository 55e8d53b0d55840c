#pragma once

#include <memory>

#include "core/base/io_thread.hpp"
#include "output/fanout/codec_adapter.hpp"
#include "output/fanout/sink.hpp"

namespace cutwater::output {

/// A disk or a server that may keep its caller waiting. One thread calls it, except where noted.
/// After any call throws, `abandon` is called, and the next packet is a keyframe.
class BlockingWriter {
 public:
  virtual ~BlockingWriter() = default;

  /// Returns true once the disk or server has really taken data, which clears an earlier failure.
  virtual bool write(const Packet& packet) = 0;
  /// Ends the open file or connection in good order. The next packet is a keyframe.
  virtual void close() = 0;
  virtual void abandon() = 0;
  /// Called at least once a second.
  virtual void poll() {}

  // Any thread may call the rest.

  virtual void describe(OutputStatus& /*status*/) const {}
  virtual bool needs_keyframe() const { return false; }
  /// Whether it is normal for packets to pile up now.
  virtual bool is_connecting() const { return false; }
  /// See Sink::on_stages_changed.
  virtual void on_stages_changed() {}
  /// Cuts short what it is waiting for.
  virtual void cancel() {}
};

/// Puts a bounded queue and a thread in front of a destination, and retries it after failures.
class QueuedSink final : public Sink {
 public:
  struct Options {
    /// When the queue is full it is emptied, and the stream resumes with a keyframe.
    std::size_t queued_frames = 0;
    CodecSupport container;
    bool shows_no_signal = false;
    /// Whether it would rather start in the past than wait for the camera's next keyframe.
    bool starts_at_last_keyframe = false;
  };

  QueuedSink(std::unique_ptr<BlockingWriter> destination, const Options& options,
             const SinkContext& context);
  ~QueuedSink() override;

  bool wants_frames() const override;
  bool needs_keyframe() const override;
  bool shows_no_signal() const override { return options_.shows_no_signal; }
  void describe(OutputStatus& status) const override;
  void start_with(std::span<const Packet> recent) override;
  void pause() override;
  void on_stages_changed() override;
  void finish(Clock::time_point deadline) override;

 private:
  class Writer;

  void deliver(const Packet& packet) override;

  const Options options_;
  const std::shared_ptr<Writer> writer_;
  bool paused_ = false;
  Clock::time_point deadline_ = Clock::time_point::min();
  IoThread thread_;
};

}  // namespace cutwater::output
