#include "gpu/runtime/handles.hpp"

#include <optional>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {
namespace {

/// CUDA would say 0 for a thread that has chosen none, and selecting that starts a context there.
thread_local std::optional<int> chosen_device;

}  // namespace

void use_device(int device) {
  if (chosen_device != device) {
    // FFmpeg shares the primary context only if it has exactly this flag.
    check(cudaInitDevice(device, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid),
          "initialise the GPU");
  }
  check(cudaSetDevice(device), "select the GPU");
  chosen_device = device;
}

ScopedDevice::ScopedDevice(int device) noexcept {
  check_quietly(cudaSetDevice(device), "select the GPU");
}

ScopedDevice::~ScopedDevice() {
  if (chosen_device) check_quietly(cudaSetDevice(*chosen_device), "select the GPU");
}

Stream::Stream(int device) : device_(device) {
  use_device(device);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  handle_.reset(stream);
}

void Stream::wait_for(const CudaEvent& event) const {
  check(cudaStreamWaitEvent(get(), event.get()), "order two streams");
}

void Stream::synchronize() const { check(cudaStreamSynchronize(get()), "finish a stream's work"); }

void Stream::Destroy::operator()(cudaStream_t stream) const noexcept {
  check_quietly(cudaStreamDestroy(stream), "destroy a stream");
}

CudaEvent::CudaEvent(int device) : device_(device) {
  use_device(device);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync), "create an event");
  handle_.reset(event);
}

void CudaEvent::record(const Stream& stream) {
  if (stream.device() != device_) {
    throw Error(
        fmt::format("an event of cuda:{} cannot be recorded on cuda:{}", device_, stream.device()));
  }
  check(cudaEventRecord(get(), stream.get()), "record an event");
}

void CudaEvent::synchronize() const {
  check(cudaEventSynchronize(handle_.get()), "wait for an event");
}

Duration CudaEvent::since(const CudaEvent& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.handle_.get(), handle_.get()), "time an event");
  return from_seconds(milliseconds / 1e3);
}

void CudaEvent::Destroy::operator()(cudaEvent_t event) const noexcept {
  check_quietly(cudaEventDestroy(event), "destroy an event");
}

int multiprocessor_count() {
  int device = 0;
  int count = 0;
  check(cudaGetDevice(&device), "find the current GPU");
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device),
        "count the GPU's multiprocessors");
  return count;
}

}  // namespace cutwater::gpu
