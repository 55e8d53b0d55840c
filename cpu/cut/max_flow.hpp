#pragma once

#include "stages/cut_graph.hpp"

namespace cutwater::cpu {

/// Writes the graph's exact minimum cut to `mask`: 255 for foreground, 0 for background. Of equally
/// cheap masks it is the one with the most foreground. Any thread may call it; each keeps its own
/// working memory, 20 to 28 bytes a pixel of the largest graph that it has solved.
void minimum_cut(const CutGraph& graph, Plane mask);

}  // namespace cutwater::cpu
