#pragma once

#include "core/base/time.hpp"
#include "stages/cut_graph.hpp"

namespace cutwater::test {

struct PeerCut {
  OwnedPlane mask;  ///< The cheapest with the most foreground.
  Clock::duration building;
  Clock::duration solving;
};

/// Cuts a host graph with Boykov and Kolmogorov's own solver.
PeerCut libmaxflow_cut(const CutGraph& graph);

}  // namespace cutwater::test
