#include "bench/peers/cudnn.hpp"

namespace cutwater::bench {

Peer time_cudnn(Rig& /*rig*/) { return {"cuDNN (not built)"}; }

}  // namespace cutwater::bench
