#include "bench/peers/npp.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include <fmt/core.h>
#include <nppi_arithmetic_and_logical_operations.h>
#include <nppi_filtering_functions.h>

#include "bench/gpu/timing.hpp"
#include "core/base/error.hpp"
#include "gpu/runtime/check.hpp"

namespace cutwater::bench {
namespace {

constexpr int step = full_hd.width;

/// A slow function gets only as many frames as take about this long.
constexpr double patience_microseconds = 3000;

/// One way to do a stage.
struct Variant {
  std::string name;
  std::function<void(const Npp8u* from, Npp8u* to, NppiSize size)> queue;
  bool takes_tall_image = true;
};

using Ways = std::vector<Variant>;

void check(NppStatus status) {
  if (status != NPP_SUCCESS) throw Error(fmt::format("NPP returned {}", static_cast<int>(status)));
}

NppStreamContext context_for(cudaStream_t stream) {
  int device = 0;
  cudaDeviceProp properties{};
  gpu::check(cudaGetDevice(&device), "find the current GPU");
  gpu::check(cudaGetDeviceProperties(&properties, device), "describe the GPU");
  return {stream,
          device,
          properties.multiProcessorCount,
          properties.maxThreadsPerMultiProcessor,
          properties.maxThreadsPerBlock,
          properties.sharedMemPerBlock,
          properties.major,
          properties.minor,
          cudaStreamNonBlocking};
}

/// Says how NPP can do each kind of stage.
class VariantFinder {
 public:
  explicit VariantFinder(Rig& rig) : rig_(rig), context_(context_for(rig.stream().get())) {}

  template <class Other>
  Ways operator()(const Other& /*stage*/) {
    throw Error(fmt::format("NPP is no peer for {}", Other::name));
  }

  /// Both fall short of the stage: the first loses falling edges, the second leaves 16-bit sums.
  Ways operator()(const Sobel& /*stage*/) {
    const Buffer scratch = rig_.pool().acquire(2 * rig_.tall_luma().size().area());
    return {{"FilterSobelHoriz, Vert, Add",
             [scratch, this](auto from, auto to, NppiSize size) {
               auto* other = static_cast<Npp8u*>(scratch.get());
               check(nppiFilterSobelHoriz_8u_C1R_Ctx(from, step, to, step, size, context_));
               check(nppiFilterSobelVert_8u_C1R_Ctx(from, step, other, step, size, context_));
               check(nppiAdd_8u_C1IRSfs_Ctx(other, step, to, step, size, 1, context_));
             }},
            {"GradientVectorSobel", [scratch, this](auto from, auto /*to*/, NppiSize size) {
               check(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
                   from, step, size, {0, 0}, nullptr, 0, nullptr, 0,
                   static_cast<Npp16s*>(scratch.get()), 2 * step, nullptr, 0, size,
                   NPP_MASK_SIZE_3_X_3, nppiNormL1, NPP_BORDER_REPLICATE, context_));
             }}};
  }

  Ways operator()(const Gaussian& stage) {
    constexpr NppiMaskSize masks[] = {
        NPP_MASK_SIZE_3_X_3,   NPP_MASK_SIZE_5_X_5,   NPP_MASK_SIZE_7_X_7,  NPP_MASK_SIZE_9_X_9,
        NPP_MASK_SIZE_11_X_11, NPP_MASK_SIZE_13_X_13, NPP_MASK_SIZE_15_X_15};
    const int taps = stage.size.width;
    const auto weights =
        upload<Npp32f>(Gaussian{.size = {taps, 1}, .sigma = stage.sigma}.as_convolve(), true);
    Ways ways{{"FilterGaussAdvanced", [=, this](auto from, auto to, NppiSize size) {
                 check(nppiFilterGaussAdvanced_8u_C1R_Ctx(from, step, to, step, size, taps,
                                                          weights.get(), context_));
               }}};
    if (taps > 15 || stage.sigma != 0) return ways;
    ways.push_back(
        {"FilterGauss", [mask = masks[taps / 2 - 1], this](auto from, auto to, NppiSize size) {
           check(nppiFilterGauss_8u_C1R_Ctx(from, step, to, step, size, mask, context_));
         }});
    return ways;
  }

  Ways operator()(const Convolve& stage) {
    const NppiSize window{stage.kernel.size.width, stage.kernel.size.height};
    const NppiPoint anchor{window.width / 2, window.height / 2};
    const auto real = upload<Npp32f>(stage, true);
    Ways ways{{"Filter32f", [=, this](auto from, auto to, NppiSize size) {
                 check(nppiFilter32f_8u_C1R_Ctx(from, step, to, step, size, real.get(), window,
                                                anchor, context_));
               }}};
    if (!stage.has_whole_weights()) return ways;
    const auto whole = upload<Npp32s>(stage, false);
    const auto divisor = static_cast<Npp32s>(stage.divisor);
    ways.push_back({"Filter", [=, this](auto from, auto to, NppiSize size) {
                      check(nppiFilter_8u_C1R_Ctx(from, step, to, step, size, whole.get(), window,
                                                  anchor, divisor, context_));
                    }});
    return ways;
  }

  Ways operator()(const Median& stage) {
    const NppiSize window{stage.size.width, stage.size.height};
    Npp32u bytes = 0;
    check(nppiFilterMedianGetBufferSize_8u_C1R_Ctx({full_hd.width, full_hd.height}, window, &bytes,
                                                   context_));
    // Scratch goes with the image's area, and its size must fit 32 bits.
    const std::size_t tall_bytes = std::size_t{bytes} * Rig::frames;
    const bool tall = tall_bytes <= std::numeric_limits<Npp32s>::max();
    const Buffer scratch = rig_.pool().acquire((tall ? tall_bytes : bytes) + 1);
    const auto queue = [=, this](auto from, auto to, NppiSize size) {
      check(nppiFilterMedian_8u_C1R_Ctx(from, step, to, step, size, window,
                                        {window.width / 2, window.height / 2},
                                        static_cast<Npp8u*>(scratch.get()), context_));
    };
    return {{"FilterMedian", queue, tall}};
  }

 private:
  /// NPP takes the weights last to first.
  template <class Weight>
  std::shared_ptr<Weight> upload(const Convolve& stage, bool divided) {
    std::vector<Weight> weights;
    for (const double weight : stage.kernel.weights) {
      weights.push_back(static_cast<Weight>(divided ? weight / stage.divisor : weight));
    }
    std::ranges::reverse(weights);
    const std::size_t bytes = weights.size() * sizeof(Weight);
    const Buffer buffer = rig_.pool().acquire(bytes);
    gpu::check(cudaMemcpyAsync(buffer.get(), weights.data(), bytes, cudaMemcpyHostToDevice,
                               context_.hStream),
               "upload weights");
    return std::static_pointer_cast<Weight>(buffer);
  }

  Rig& rig_;
  NppStreamContext context_;
};

FrameTimes time_way(const Variant& way, Plane from, Plane to, const gpu::Stream& stream) {
  const auto per_frame = [&](int frames, int at_once) {
    return gpu_microseconds(
               stream,
               [&] {
                 for (int y = 0; y < frames * full_hd.height; y += at_once * full_hd.height) {
                   way.queue(from.row(y), to.row(y), {full_hd.width, at_once * full_hd.height});
                 }
               }) /
           frames;
  };
  const int frames =
      clamp(static_cast<int>(patience_microseconds / per_frame(1, 1)), 1, Rig::frames);
  const double alone = per_frame(frames, 1);
  return {way.takes_tall_image ? std::min(per_frame(frames, frames), alone) : alone, alone};
}

void keep_quicker(Peer& best, const Peer& other) {
  if (!best.value || *other.value < *best.value) best = other;
}

void append(Peer& chain, const Peer& stage) {
  chain.name += (chain.value ? ", " : " ") + stage.name;
  chain.value = chain.value.value_or(0) + *stage.value;
}

}  // namespace

NppTimes time_npp(Rig& rig, const Stages& stages) {
  VariantFinder catalogue(rig);
  const OwnedPlane target = rig.new_tall_plane();
  NppTimes total{{"NPP"}, {"NPP"}};
  for (const Stage& stage : stages) {
    NppTimes best;
    for (const Variant& way : std::visit(catalogue, stage)) {
      const FrameTimes times = time_way(way, rig.tall_luma(), target, rig.stream());
      keep_quicker(best.batched, {way.name, times.batched});
      keep_quicker(best.alone, {way.name, times.alone});
    }
    append(total.batched, best.batched);
    append(total.alone, best.alone);
  }
  return total;
}

NppTimes time_npp_labelling(std::span<const Plane> masks, BufferPool& pool,
                            const gpu::Stream& stream) {
  const NppStreamContext context = context_for(stream.get());
  const NppiSize size{full_hd.width, full_hd.height};
  const int count = static_cast<int>(masks.size());
  constexpr int label_step = step * sizeof(Npp32u);
  const Buffer labels = pool.acquire(count * full_hd.area() * sizeof(Npp32u));
  std::vector<NppiImageDescriptor> images(2 * count);
  for (int i = 0; i < count; ++i) {
    images[i] = {masks[i].data, step, size};
    images[count + i] = {static_cast<Npp32u*>(labels.get()) + i * full_hd.area(), label_step, size};
  }
  const Buffer list = pool.acquire(std::span(images).size_bytes());
  auto* on_device = static_cast<NppiImageDescriptor*>(list.get());
  gpu::check(
      cudaMemcpy(on_device, images.data(), std::span(images).size_bytes(), cudaMemcpyDefault),
      "upload NPP's list of images");
  int scratch_bytes = 0;
  check(nppiLabelMarkersUFGetBufferSize_32u_C1R(size, &scratch_bytes));
  const Buffer scratch = pool.acquire(scratch_bytes);

  const double batched = gpu_microseconds(stream, [&] {
    check(nppiLabelMarkersUFBatch_8u32u_C1R_Ctx(on_device, on_device + count, count, size,
                                                nppiNormInf, context));
  });
  const double alone = gpu_microseconds(stream, [&] {
    for (int i = 0; i < count; ++i) {
      check(nppiLabelMarkersUF_8u32u_C1R_Ctx(
          masks[i].data, step, static_cast<Npp32u*>(images[count + i].pData), label_step, size,
          nppiNormInf, static_cast<Npp8u*>(scratch.get()), context));
    }
  });
  const Peer one_by_one{"NPP LabelMarkersUF", alone / count};
  return {batched < alone ? Peer{"NPP LabelMarkersUFBatch", batched / count} : one_by_one,
          one_by_one};
}

}  // namespace cutwater::bench
