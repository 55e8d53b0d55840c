#pragma once

#include "output/encode/h264/coding/transform.hpp"

/// The deblocking filter for one line of samples across one edge (8.7.2).
namespace cutwater::h264 {

/// Tables 8-16 and 8-17.
struct alignas(8) EdgeLimits {
  std::uint8_t alpha, beta;
  std::uint8_t clip[3];  ///< For the strengths 1 to 3.
};

CUTWATER_PORTABLE const EdgeLimits& edge_limits(int qp) {
  static constexpr EdgeLimits from15[] = {
      {0, 0, {0, 0, 0}},      {4, 2, {0, 0, 0}},       {4, 2, {0, 0, 1}},
      {5, 2, {0, 0, 1}},      {6, 3, {0, 0, 1}},       {7, 3, {0, 0, 1}},
      {8, 3, {0, 1, 1}},      {9, 3, {0, 1, 1}},       {10, 4, {1, 1, 1}},
      {12, 4, {1, 1, 1}},     {13, 4, {1, 1, 1}},      {15, 6, {1, 1, 1}},
      {17, 6, {1, 1, 2}},     {20, 7, {1, 1, 2}},      {22, 7, {1, 1, 2}},
      {25, 8, {1, 1, 2}},     {28, 8, {1, 2, 3}},      {32, 9, {1, 2, 3}},
      {36, 9, {2, 2, 3}},     {40, 10, {2, 2, 4}},     {45, 10, {2, 3, 4}},
      {50, 11, {2, 3, 4}},    {56, 11, {3, 3, 5}},     {63, 12, {3, 4, 6}},
      {71, 12, {3, 4, 6}},    {80, 13, {4, 5, 7}},     {90, 13, {4, 5, 8}},
      {101, 14, {4, 6, 9}},   {113, 14, {5, 7, 10}},   {127, 15, {6, 8, 11}},
      {144, 15, {6, 8, 13}},  {162, 16, {7, 10, 14}},  {182, 16, {8, 11, 16}},
      {203, 17, {9, 12, 18}}, {226, 17, {10, 13, 20}}, {255, 18, {11, 15, 23}},
      {255, 18, {13, 17, 25}}};
  return from15[greater(qp - 15, 0)];
}

/// Strength 4, on one side. `p` points at the sample next to the edge, and `step` leads away.
CUTWATER_PORTABLE void smooth_side(std::uint8_t* p, int step, bool wide, int q0, int q1) {
  const int p0 = p[0];
  const int p1 = p[step];
  if (!wide) {
    p[0] = (2 * p1 + p0 + q1 + 2) >> 2;
    return;
  }
  const int p2 = p[2 * step];
  const int inner = p1 + p0 + q0;
  p[0] = (p2 + 2 * inner + q1 + 4) >> 3;
  p[step] = (p2 + inner + 2) >> 2;
  p[2 * step] = (2 * p[3 * step] + 3 * p2 + inner + 4) >> 3;
}

/// `q` points at the first sample past the edge. `strength` is from 1 to 4.
CUTWATER_PORTABLE void filter_edge(std::uint8_t* q, int step, int strength, bool luma,
                                   const EdgeLimits& limits) {
  std::uint8_t* p = q - step;
  const int p2 = p[-2 * step], p1 = p[-step], p0 = p[0];
  const int q0 = q[0], q1 = q[step], q2 = q[2 * step];
  const int alpha = limits.alpha;
  const int beta = limits.beta;
  const int jump = std::abs(p0 - q0);
  if (jump >= alpha || greater(std::abs(p1 - p0), std::abs(q1 - q0)) >= beta) return;
  const bool p_flat = luma && std::abs(p2 - p0) < beta;
  const bool q_flat = luma && std::abs(q2 - q0) < beta;

  if (strength == 4) {
    const bool small = jump < (alpha >> 2) + 2;
    smooth_side(p, -step, p_flat && small, q0, q1);
    smooth_side(q, step, q_flat && small, p0, p1);
    return;
  }
  const int clip = limits.clip[strength - 1];
  const int most = clip + (luma ? p_flat + q_flat : 1);
  const int change = clamp((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -most, most);
  const int middle = (p0 + q0 + 1) >> 1;
  p[0] = saturated(p0 + change);
  q[0] = saturated(q0 - change);
  if (p_flat) p[-step] = p1 + clamp((p2 + middle - 2 * p1) >> 1, -clip, clip);
  if (q_flat) q[step] = q1 + clamp((q2 + middle - 2 * q1) >> 1, -clip, clip);
}

CUTWATER_PORTABLE bool differ_by_a_sample(MotionVector a, MotionVector b) {
  return greater(std::abs(a.x - b.x), std::abs(a.y - b.y)) >= 4;
}

enum class EdgeDirection { vertical, horizontal };

/// What sets the strengths of a macroblock's edges.
struct alignas(8) MacroblockEdges {
  std::uint32_t coded;
  MacroblockType type;
  /// A bit for each quadrant that moves apart from the one to its left, and then four for those
  /// that do from the one above.
  std::uint8_t apart;

  CUTWATER_PORTABLE static MacroblockEdges of(const PictureJob& job, int x, int y) {
    const Motion own = job.motion[job.index(x, y)];
    const Motion left = job.motion[job.index(greater(x - 1, 0), y)];
    const Motion top = job.motion[job.index(x, greater(y - 1, 0))];
    int apart = 0;
    CUTWATER_UNROLL
    for (int i = 0; i < 4; ++i) {
      apart |= differ_by_a_sample(own.at(i), i % 2 == 0 ? left.at(i + 1) : own.at(i - 1)) << i;
      apart |= differ_by_a_sample(own.at(i), i < 2 ? top.at(i + 2) : own.at(i - 2)) << (4 + i);
    }
    const Macroblock macroblock = job.macroblocks[job.index(x, y)];
    return {macroblock.coded, macroblock.type, static_cast<std::uint8_t>(apart)};
  }

  constexpr bool is_intra() const { return type != MacroblockType::inter; }

  /// `edge` and `line` count in luma blocks, across the edges and along them.
  constexpr bool moves_apart(EdgeDirection edges, int edge, int line) const {
    const int bit =
        edges == EdgeDirection::vertical ? (line & 2) + (edge >> 1) : 4 + (edge & 2) + (line >> 1);
    return (apart >> bit & ~edge & 1) != 0;
  }
};

/// Filters one line of a macroblock across its edges from `first_edge` on, which count in luma
/// blocks. The line starts at `samples` and passes through the `line`th row or column of luma
/// blocks. `before` lies across edge 0.
template <EdgeDirection edges>
CUTWATER_PORTABLE void filter_line(std::uint8_t* samples, int step, bool luma, int line,
                                   int first_edge, const MacroblockEdges& before,
                                   const MacroblockEdges& own, int qp) {
  constexpr int block_step = edges == EdgeDirection::vertical ? 1 : 4;
  const int first_block = edges == EdgeDirection::vertical ? 4 * line : line;
  const std::uint32_t coded = own.coded >> first_block;
  const int own_qp = own.type == MacroblockType::pcm ? 0 : qp;
  CUTWATER_KEEP_LOOP
  for (int edge = first_edge; edge < 4; ++edge) {
    int strength = 0;
    int edge_qp = own_qp;
    if (edge == 0) {
      const bool has_levels = ((coded | before.coded >> (first_block + 3 * block_step)) & 1) != 0;
      strength = own.is_intra() || before.is_intra()
                     ? 4
                     : (has_levels ? 2 : own.moves_apart(edges, edge, line));
      edge_qp = (own_qp + (before.type == MacroblockType::pcm ? 0 : qp) + 1) >> 1;
    } else if (luma || edge == 2) {
      const bool has_levels = (coded >> (edge - 1) * block_step & (1 | 1 << block_step)) != 0;
      strength = own.is_intra() ? 3 : (has_levels ? 2 : own.moves_apart(edges, edge, line));
    }
    if (strength == 0) continue;
    filter_edge(samples + edge * (luma ? 4 : 2) * step, step, strength, luma, edge_limits(edge_qp));
  }
}

}  // namespace cutwater::h264
