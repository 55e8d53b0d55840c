#include "bench/peers/npp.hpp"

namespace cutwater::bench {

NppTimes time_npp(Rig& /*rig*/, const Stages& /*stages*/) {
  const Peer absent{"NPP (not built)"};
  return {absent, absent};
}

NppTimes time_npp_labelling(std::span<const Plane> /*masks*/, BufferPool& /*pool*/,
                            const gpu::Stream& /*stream*/) {
  const Peer absent{"NPP (not built)"};
  return {absent, absent};
}

}  // namespace cutwater::bench
