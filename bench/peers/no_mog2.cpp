#include "bench/peers/mog2.hpp"

namespace cutwater::bench {

Peer time_mog2(std::span<const Frame> /*frames*/, int /*untimed*/) { return {"MOG2 (not built)"}; }

}  // namespace cutwater::bench
