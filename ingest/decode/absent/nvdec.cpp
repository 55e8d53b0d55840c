#include "ingest/decode/nvdec.hpp"

#include "core/base/error.hpp"

namespace cutwater::ingest {

std::unique_ptr<Nvdec> open_nvdec(int) { throw Error("this build of cutwater is CPU-only"); }

}  // namespace cutwater::ingest
