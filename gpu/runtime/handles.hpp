#pragma once

#include <memory>

#include <cuda_runtime.h>

#include "core/base/time.hpp"

namespace cutwater::gpu {

/// Makes `device` the calling thread's GPU. Threads that wait for it sleep, not spin.
void use_device(int device);

/// Owns a stream of the current device that does not synchronise with the default one.
class Stream {
 public:
  Stream();

  cudaStream_t get() const { return handle_.get(); }
  void synchronize() const;

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const noexcept;
  };

  std::unique_ptr<CUstream_st, Destroy> handle_;
};

/// Owns an event of the current device.
class Event {
 public:
  Event();

  void record(cudaStream_t stream);
  /// Holds back what is queued on `stream` from now on until the last `record` is reached.
  void hold_back(cudaStream_t stream) const;
  void synchronize() const;
  /// Both events must have been reached.
  Duration since(const Event& earlier) const;

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const noexcept;
  };

  std::unique_ptr<CUevent_st, Destroy> handle_;
};

/// The number of multiprocessors of the current device.
int multiprocessor_count();

}  // namespace cutwater::gpu
