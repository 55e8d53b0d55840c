#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "output/encode/h264/encoder.hpp"

namespace cutwater::h264 {

/// Encodes one stream on a GPU. It has no thread: all encoders of a GPU share one service, which
/// takes their pictures in batches. Any thread may call it.
class GpuEncoder {
 public:
  /// The most pictures that may be waiting or in progress.
  static constexpr int capacity = 8;

  /// Gets a picture's access unit or, if `error` is set, nothing. After an error the next access
  /// unit is a keyframe. It runs on a thread of the service, so it must not block or throw.
  using Callback = std::function<void(AccessUnit unit, std::exception_ptr error)>;

  /// Waits for the picture in progress and its callback, so a callback must not destroy its own
  /// encoder. Pictures that still wait are dropped, without a call.
  virtual ~GpuEncoder() = default;

  /// Queues a picture from the host or from this GPU, and never waits. Returns false, and does
  /// nothing, if the encoder is at its `capacity`. Callbacks come one at a time, in order.
  [[nodiscard]] virtual bool submit(Input input, Callback done) = 0;

  /// Waits until every picture that was submitted has had its callback.
  virtual void flush() = 0;
};

/// Allocates nothing on the GPU before the first picture. Throws Error in a build without CUDA.
std::unique_ptr<GpuEncoder> make_gpu_encoder(const Settings& settings, int device);

}  // namespace cutwater::h264
