#include "output/encode/jpeg/nvjpeg/engine.hpp"

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "output/encode/jpeg/nvjpeg/convert.hpp"
#include "output/encode/jpeg/nvjpeg/library.hpp"

namespace cutwater::output {
namespace {

void check(nvjpegStatus_t status, const char* action) {
  if (status == NVJPEG_STATUS_SUCCESS) return;
  if (status == NVJPEG_STATUS_ALLOCATOR_FAILURE) {
    throw Error(fmt::format("nvJPEG cannot {}: out of memory", action));
  }
  throw Error(fmt::format("nvJPEG cannot {}: status {}", action, static_cast<int>(status)));
}

template <class Handle>
using Held = std::unique_ptr<std::remove_pointer_t<Handle>, nvjpegStatus_t (*)(Handle)>;

/// Owns the handle that `create` writes to its argument.
template <class Handle, class Create>
Held<Handle> hold(nvjpegStatus_t (*destroy)(Handle), const Create& create) {
  Handle handle = nullptr;
  check(create(&handle), "start");
  return {handle, destroy};
}

/// The calling thread's device must be `device` when it is made.
class Engine final : public JpegEncoder {
 public:
  explicit Engine(int device)
      : device_(device),
        pool_(gpu::device_allocator(device)),
        handle_(hold(library_.destroy, library_.create)),
        state_(hold(library_.destroy_state,
                    [&](auto* state) {
                      return library_.create_state(handle_.get(), state, stream_.get());
                    })),
        params_(hold(library_.destroy_params, [&](auto* params) {
          return library_.create_params(handle_.get(), params, stream_.get());
        })) {
    check(library_.set_sampling(params_.get(), NVJPEG_CSS_420, stream_.get()), "set the sampling");
    // RTP/JPEG has no room for any Huffman tables but the standard ones.
    check(library_.set_optimized_huffman(params_.get(), 0, stream_.get()), "set the tables");
  }

  ~Engine() override { gpu::check_quietly(cudaSetDevice(device_), "select the GPU"); }

  const char* name() const override { return "nvjpeg"; }

  std::string encode(const Picture& picture, const JpegOptions& options) override {
    gpu::use_device(device_);
    if (options.quality != quality_) {
      check(library_.set_quality(params_.get(), options.quality, stream_.get()), "set the quality");
      quality_ = options.quality;
    }
    const Picture source = picture.memory == Memory::device
                               ? picture
                               : gpu::copy_picture(picture, pool_, Memory::device, stream_.get());
    const JpegPlan plan = plan_jpeg(source.size(), options);
    const Picture converted = plan.blank_for(source, pool_);
    queue_conversion({source, converted, plan.shrink}, stream_.get());
    queue_encoding(converted);
    stream_.synchronize();
    return retrieve();
  }

 private:
  void queue_encoding(const Picture& picture) {
    const auto pitch = [](const Plane& plane) { return static_cast<std::size_t>(plane.stride); };
    const nvjpegImage_t image{{picture.y.data, picture.cb.data, picture.cr.data},
                              {pitch(picture.y), pitch(picture.cb), pitch(picture.cr)}};
    check(library_.encode_yuv(handle_.get(), state_.get(), params_.get(), &image, NVJPEG_CSS_420,
                              picture.y.width, picture.y.height, stream_.get()),
          "encode a picture");
  }

  std::string retrieve() {
    std::size_t length = 0;
    const auto retrieve_into = [&](char* bytes) {
      check(library_.retrieve_bitstream(handle_.get(), state_.get(),
                                        reinterpret_cast<unsigned char*>(bytes), &length,
                                        stream_.get()),
            "return a picture");
    };
    retrieve_into(nullptr);
    std::string bytes(length, '\0');
    retrieve_into(bytes.data());
    stream_.synchronize();
    return bytes;
  }

  const NvjpegLibrary& library_ = NvjpegLibrary::get();
  const int device_;
  gpu::Stream stream_{device_};
  BufferPool pool_;
  Held<nvjpegHandle_t> handle_;
  Held<nvjpegEncoderState_t> state_;
  Held<nvjpegEncoderParams_t> params_;
  int quality_ = 0;
};

}  // namespace

std::unique_ptr<JpegEncoder> make_nvjpeg_engine(int device) {
  return std::make_unique<Engine>(device);
}

}  // namespace cutwater::output
