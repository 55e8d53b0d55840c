#include "bench/peers/npp.hpp"

namespace cutwater::bench {

NppTimes time_npp(Rig& /*rig*/, const Stages& /*stages*/) {
  const Peer absent{"NPP (not built)"};
  return {absent, absent};
}

}  // namespace cutwater::bench
