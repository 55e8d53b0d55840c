#include "tests/gpu/two_gpus.hpp"

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include <cuda_runtime.h>

namespace {

thread_local int current = 0;
std::array<std::atomic<int>, 2> made;
std::mutex mutex;
std::map<const void*, int> owners;

void note_made(const void* handle) {
  ++made.at(current);
  const std::lock_guard lock(mutex);
  owners[handle] = current;
}

int owner_of(const void* handle) {
  const std::lock_guard lock(mutex);
  return owners.at(handle);
}

}  // namespace

int cutwater::test::objects_made_on(int device) { return made.at(device); }

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker's --wrap chooses these names.
#define WRAP(name, ...)                              \
  extern "C" cudaError_t __real_##name(__VA_ARGS__); \
  extern "C" cudaError_t __wrap_##name(__VA_ARGS__)

WRAP(cudaInitDevice, int /*device*/, unsigned device_flags, unsigned flags) {
  return __real_cudaInitDevice(0, device_flags, flags);
}

WRAP(cudaSetDevice, int device) {
  current = device;
  return __real_cudaSetDevice(0);
}

WRAP(cudaGetDevice, int* device) {
  *device = current;
  return cudaSuccess;
}

WRAP(cudaDeviceGetAttribute, int* value, cudaDeviceAttr attribute, int /*device*/) {
  return __real_cudaDeviceGetAttribute(value, attribute, 0);
}

WRAP(cudaMalloc, void** data, size_t bytes) {
  ++made.at(current);
  return __real_cudaMalloc(data, bytes);
}

WRAP(cudaStreamCreateWithFlags, cudaStream_t* stream, unsigned flags) {
  const cudaError_t status = __real_cudaStreamCreateWithFlags(stream, flags);
  note_made(*stream);
  return status;
}

WRAP(cudaEventCreateWithFlags, cudaEvent_t* event, unsigned flags) {
  const cudaError_t status = __real_cudaEventCreateWithFlags(event, flags);
  note_made(*event);
  return status;
}

WRAP(cudaEventRecord, cudaEvent_t event, cudaStream_t stream) {
  if (owner_of(event) != owner_of(stream)) return cudaErrorInvalidResourceHandle;
  return __real_cudaEventRecord(event, stream);
}

WRAP(cudaLaunchKernelExC, const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  if (owner_of(config->stream) != current) return cudaErrorInvalidResourceHandle;
  return __real_cudaLaunchKernelExC(config, kernel, arguments);
}
// NOLINTEND(clang-diagnostic-reserved-identifier)
