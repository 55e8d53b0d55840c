#pragma once

#include <optional>
#include <string>

#include <nvjpeg.h>

namespace cutwater::output {

/// nvJPEG's entry points. The library is loaded at run time, so that cutwater starts without it.
/// Any thread may use this.
struct NvjpegLibrary {
  /// Loads the library on the first call, and keeps it for the life of the process.
  static const NvjpegLibrary& get();

  /// Why it did not load, in which case the functions must not be called.
  std::optional<std::string> problem;

  decltype(&nvjpegCreateSimple) create = nullptr;
  decltype(&nvjpegDestroy) destroy = nullptr;
  decltype(&nvjpegEncoderStateCreate) create_state = nullptr;
  decltype(&nvjpegEncoderStateDestroy) destroy_state = nullptr;
  decltype(&nvjpegEncoderParamsCreate) create_params = nullptr;
  decltype(&nvjpegEncoderParamsDestroy) destroy_params = nullptr;
  decltype(&nvjpegEncoderParamsSetQuality) set_quality = nullptr;
  decltype(&nvjpegEncoderParamsSetOptimizedHuffman) set_optimized_huffman = nullptr;
  decltype(&nvjpegEncoderParamsSetSamplingFactors) set_sampling = nullptr;
  decltype(&nvjpegEncodeYUV) encode_yuv = nullptr;
  decltype(&nvjpegEncodeRetrieveBitstream) retrieve_bitstream = nullptr;
};

}  // namespace cutwater::output
