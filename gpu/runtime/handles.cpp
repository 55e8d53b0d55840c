#include "gpu/runtime/handles.hpp"

#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {

void use_device(int device) {
  // FFmpeg shares the primary context only if it has exactly this flag.
  check(cudaInitDevice(device, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid),
        "initialise the GPU");
  check(cudaSetDevice(device), "select the GPU");
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  handle_.reset(stream);
}

void Stream::synchronize() const { check(cudaStreamSynchronize(get()), "finish a stream's work"); }

void Stream::Destroy::operator()(cudaStream_t stream) const noexcept {
  check_quietly(cudaStreamDestroy(stream), "destroy a stream");
}

Event::Event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync), "create an event");
  handle_.reset(event);
}

void Event::record(cudaStream_t stream) {
  check(cudaEventRecord(handle_.get(), stream), "record an event");
}

void Event::hold_back(cudaStream_t stream) const {
  check(cudaStreamWaitEvent(stream, handle_.get()), "order two streams");
}

void Event::synchronize() const { check(cudaEventSynchronize(handle_.get()), "wait for an event"); }

Duration Event::since(const Event& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.handle_.get(), handle_.get()), "time an event");
  return from_seconds(milliseconds / 1e3);
}

void Event::Destroy::operator()(cudaEvent_t event) const noexcept {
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
