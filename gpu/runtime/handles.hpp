#pragma once

#include <memory>

#include <cuda_runtime.h>

#include "core/base/time.hpp"

namespace cutwater::gpu {

/// Makes `device` the calling thread's GPU. Threads that wait for it sleep, not spin.
void use_device(int device);

/// Selects a GPU to free something of its own, and then returns to the one that the thread uses.
/// The last owner of a buffer may be any thread, even one that is working on another GPU.
class ScopedDevice {
 public:
  explicit ScopedDevice(int device) noexcept;
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;
  ~ScopedDevice();
};

class CudaEvent;

/// Owns a stream of one GPU, which does not synchronise with the default stream.
class Stream {
 public:
  /// Also makes `device` the calling thread's GPU.
  explicit Stream(int device);

  int device() const { return device_; }
  cudaStream_t get() const { return handle_.get(); }
  /// Delays what is queued from now on until the event's last `record` is reached.
  void wait_for(const CudaEvent& event) const;
  void synchronize() const;

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const noexcept;
  };

  int device_;
  std::unique_ptr<CUstream_st, Destroy> handle_;
};

/// Owns an event of one GPU.
class CudaEvent {
 public:
  /// Also makes `device` the calling thread's GPU.
  explicit CudaEvent(int device);

  cudaEvent_t get() const { return handle_.get(); }
  /// Throws if the stream belongs to another GPU.
  void record(const Stream& stream);
  void synchronize() const;
  /// Both events must have been reached.
  Duration since(const CudaEvent& earlier) const;

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const noexcept;
  };

  int device_;
  std::unique_ptr<CUevent_st, Destroy> handle_;
};

/// The number of multiprocessors of the current device.
int multiprocessor_count();

}  // namespace cutwater::gpu
