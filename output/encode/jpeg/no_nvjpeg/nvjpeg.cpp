#include "output/encode/jpeg/nvjpeg.hpp"

#include "core/base/error.hpp"

namespace cutwater::output {

std::optional<std::string> nvjpeg_problem() { return "cutwater was built without nvjpeg.h"; }

std::unique_ptr<JpegEncoder> open_nvjpeg(int /*device*/) { throw Error(*nvjpeg_problem()); }

}  // namespace cutwater::output
