#include "bench/peers/cudnn.hpp"

#include <memory>

#include <cudnn.h>
#include <fmt/core.h>

#include "bench/gpu/timing.hpp"
#include "core/base/error.hpp"
#include "gpu/runtime/check.hpp"

namespace cutwater::bench {
namespace {

constexpr int frames = 8;

struct TensorFormat {
  const char* name;
  cudnnDataType_t values, sums;
  cudnnTensorFormat_t layout;
  int channels;  ///< The tensor cores want them padded.
  int value_bytes;
};

constexpr TensorFormat formats[] = {
    {"float NCHW", CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 3, 4},
    {"half NCHW", CUDNN_DATA_HALF, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 3, 2},
    {"half NHWC", CUDNN_DATA_HALF, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, 3, 2},
    {"half NHWC, 4 channels", CUDNN_DATA_HALF, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, 4, 2},
    {"half NHWC, 8 channels", CUDNN_DATA_HALF, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, 8, 2},
    {"int8 NHWC, 4 channels", CUDNN_DATA_INT8, CUDNN_DATA_INT32, CUDNN_TENSOR_NHWC, 4, 1},
};

void check(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS)
    throw Error(fmt::format("cuDNN: {}", cudnnGetErrorString(status)));
}

template <class Object>
auto make(cudnnStatus_t (*create)(Object**), cudnnStatus_t (*destroy)(Object*)) {
  Object* object = nullptr;
  check(create(&object));
  return std::unique_ptr<Object, decltype(destroy)>(object, destroy);
}

/// The bytes make small, ordinary numbers in every format.
Buffer filled(Rig& rig, std::size_t bytes) {
  Buffer buffer = rig.pool().acquire(bytes);
  gpu::check(cudaMemsetAsync(buffer.get(), 0x31, bytes, rig.stream().get()), "fill a tensor");
  return buffer;
}

/// Nothing if cuDNN has no algorithm for the format.
std::optional<double> time_format(Rig& rig, cudnnHandle_t cudnn, const TensorFormat& format) {
  const auto tensor = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  const auto filter = make(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  const auto layer = make(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
  const int channels = format.channels;
  check(cudnnSetTensor4dDescriptor(tensor.get(), format.layout, format.values, frames, channels,
                                   full_hd.height, full_hd.width));
  check(cudnnSetFilter4dDescriptor(filter.get(), format.values, format.layout, channels, channels,
                                   3, 3));
  check(cudnnSetConvolution2dDescriptor(layer.get(), 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        format.sums));
  check(cudnnSetConvolutionMathType(layer.get(), CUDNN_TENSOR_OP_MATH));

  const std::size_t bytes = frames * full_hd.area() * channels * format.value_bytes;
  const Buffer from = filled(rig, bytes);
  const Buffer to = filled(rig, bytes);
  const Buffer weights = filled(rig, 9 * channels * channels * format.value_bytes);
  constexpr std::size_t workspace_bytes = std::size_t{1} << 30;
  const Buffer workspace = rig.pool().acquire(workspace_bytes);

  int found = 0;
  cudnnConvolutionFwdAlgoPerf_t best{};
  check(cudnnFindConvolutionForwardAlgorithmEx(cudnn, tensor.get(), from.get(), filter.get(),
                                               weights.get(), layer.get(), tensor.get(), to.get(),
                                               1, &found, &best, workspace.get(), workspace_bytes));
  if (found == 0 || best.status != CUDNN_STATUS_SUCCESS) return std::nullopt;
  check(cudnnSetConvolutionMathType(layer.get(), best.mathType));

  const float one = 1;
  const float zero = 0;
  return gpu_microseconds(
             rig.stream(),
             [&] {
               check(cudnnConvolutionForward(cudnn, &one, tensor.get(), from.get(), filter.get(),
                                             weights.get(), layer.get(), best.algo, workspace.get(),
                                             workspace_bytes, &zero, tensor.get(), to.get()));
             }) /
         frames;
}

}  // namespace

Peer time_cudnn(Rig& rig) {
  const auto cudnn = make(cudnnCreate, cudnnDestroy);
  check(cudnnSetStream(cudnn.get(), rig.stream().get()));
  Peer best{"cuDNN (no algorithm)"};
  for (const TensorFormat& format : formats) {
    const auto time = time_format(rig, cudnn.get(), format);
    if (time && (!best.value || *time < *best.value))
      best = {fmt::format("cuDNN, {}", format.name), time};
  }
  return best;
}

}  // namespace cutwater::bench
