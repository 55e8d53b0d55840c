#pragma once

#include <cuda_runtime.h>

#include "output/encode/jpeg/jpeg_conversion.hpp"

namespace cutwater::output {

/// Queues the conversion of a whole picture in device memory.
void queue_conversion(const JpegConversion& conversion, cudaStream_t stream);

}  // namespace cutwater::output
