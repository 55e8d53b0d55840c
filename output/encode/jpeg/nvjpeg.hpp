#pragma once

#include <memory>
#include <optional>
#include <string>

#include "output/encode/jpeg_encoder.hpp"

/// The build takes these from nvjpeg/ if it has the library's header, else from no_nvjpeg/.
namespace cutwater::output {

/// Why nvJPEG cannot be used in this process; none if its library has been loaded.
std::optional<std::string> nvjpeg_problem();

/// It takes pictures in host memory or in that GPU's.
std::unique_ptr<JpegEncoder> open_nvjpeg(int device);

}  // namespace cutwater::output
