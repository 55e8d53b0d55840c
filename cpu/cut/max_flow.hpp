#pragma once

#include "cpu/engine/simd.hpp"
#include "stages/cut_graph.hpp"

namespace cutwater::cpu {

/// Writes the graph's exact minimum cut to `mask`: 255 for foreground, 0 for background. Of equally
/// cheap masks it is the one with the most foreground. All rows must be padded as `row_alignment`
/// describes. Any thread may call it. Each keeps its own working memory, about 12 bytes for each
/// pixel in or near the foreground.
void minimum_cut(const CutGraph& graph, Plane mask,
                 InstructionSet instructions = best_instruction_set());

}  // namespace cutwater::cpu
