#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/picture/buffer_pool.hpp"
#include "pipeline/result.hpp"
#include "stages/stages.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// Receives what becomes of one camera's frames: each ends in `on_result` or `on_dropped`.
///
/// Results come in order and one at a time, on a worker that other cameras share, so a live
/// camera's sink must not wait. The other calls come from any thread.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  virtual Wanted wanted() const = 0;
  /// Asked for each frame.
  virtual StepServices services() const { return {}; }
  virtual void on_result(const Result& result) = 0;
  virtual void on_dropped(DropReason reason) = 0;
  /// Why a frame is about to be dropped with the reason `error`.
  virtual void on_error(std::string_view message) = 0;
  /// `stage` is `queue`, `upload`, a stage's name or `download`.
  virtual void on_stage_time(std::string_view stage, Duration duration) = 0;
};

/// What `Channel::submit` does when the ring is full.
enum class WhenFull { drop_oldest, wait };

/// One camera's input to a processor: its ring of frames, its stages and their state.
///
/// Any thread may call it. Destroying it drops the frames that have not started or whose cut has
/// yielded, and waits for the others; after that its sink is not called again.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual void submit(Frame frame) = 0;
  /// Waits until every submitted frame has reached the sink.
  virtual void flush() = 0;
  /// Applies from the next frame to start. The leading stages that are unchanged keep their state.
  virtual void set_stages(const Stages& stages) = 0;
  /// The number of frames waiting in the ring.
  virtual std::size_t waiting() const = 0;
};

/// A GPU, or the CPU, with the workers that run stages on it. It must outlive its channels.
/// Any thread may call it.
class Processor {
 public:
  virtual ~Processor() = default;

  /// `cpu` or `cuda:N`.
  virtual std::string name() const = 0;
  /// The GPU whose memory submitted pictures may lie in.
  virtual std::optional<int> cuda_device() const = 0;
  /// The host memory that is quickest to submit from: pinned, for a GPU.
  virtual Allocator host_allocator() const = 0;

  virtual std::unique_ptr<Channel> open(const Stages& stages, WhenFull when_full,
                                        ResultSink& sink) = 0;

  /// How long the slowest worker has been at its present piece of work; 0 if all are idle.
  virtual Duration busy_for() const = 0;
  /// Set once the device is beyond use, after which the process should end.
  virtual std::optional<std::string> fatal_error() const = 0;
};

}  // namespace cutwater
