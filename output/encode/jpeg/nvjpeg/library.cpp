#include "output/encode/jpeg/nvjpeg/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

namespace cutwater::output {
namespace {

NvjpegLibrary load() {
  const std::string name = fmt::format("libnvjpeg.so.{}", NVJPEG_VER_MAJOR);
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return {.problem = dlerror()};

  NvjpegLibrary library;
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(handle, symbol));
    if (function == nullptr) library.problem = fmt::format("{} has no {}", name, symbol);
  };
  find(library.create, "nvjpegCreateSimple");
  find(library.destroy, "nvjpegDestroy");
  find(library.create_state, "nvjpegEncoderStateCreate");
  find(library.destroy_state, "nvjpegEncoderStateDestroy");
  find(library.create_params, "nvjpegEncoderParamsCreate");
  find(library.destroy_params, "nvjpegEncoderParamsDestroy");
  find(library.set_quality, "nvjpegEncoderParamsSetQuality");
  find(library.set_optimized_huffman, "nvjpegEncoderParamsSetOptimizedHuffman");
  find(library.set_sampling, "nvjpegEncoderParamsSetSamplingFactors");
  find(library.encode_yuv, "nvjpegEncodeYUV");
  find(library.retrieve_bitstream, "nvjpegEncodeRetrieveBitstream");
  return library;
}

}  // namespace

const NvjpegLibrary& NvjpegLibrary::get() {
  static const NvjpegLibrary library = load();
  return library;
}

}  // namespace cutwater::output
