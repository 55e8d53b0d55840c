#pragma once

#include "output/encode/h264/coding/intra_order.hpp"
#include "output/encode/h264/coding/residual.hpp"

/// Codes luma as Intra4x4. A block needs its neighbours' reconstruction, so the 16 take ten steps,
/// with up to two at a time. Each gets half of the warp, in which a lane codes it in full for each
/// mode. That takes no longer than coding it once.
namespace cutwater::h264 {

struct Intra4x4Scratch {
  static constexpr int stride = 28;

  /// The reconstruction, with a row above and four columns on each side.
  alignas(4) std::uint8_t canvas[17 * stride];
  /// The modes, with a row above and a column to the left. Outside the picture they are -1.
  std::int8_t modes[5][5];
  Block source[luma_blocks];
  EdgeValues edges[2];
  Levels trials[warp::size];
  Levels levels[luma_blocks];

  CUTWATER_PORTABLE std::uint8_t* at(int x, int y) { return canvas + (y + 1) * stride + x + 4; }
};

/// The block that a half of the warp codes in a step.
struct Intra4x4Turn {
  int row, column;

  constexpr Intra4x4Turn(int step, int half) : row((step >> 1) - half), column(step - 2 * row) {}
  constexpr bool exists() const { return row >= 0 && row < 4; }
  constexpr int block() const { return 4 * row + column; }
  constexpr Available available(Available macroblock) const {
    const bool left = macroblock.left || column > 0;
    const bool top = macroblock.top || row > 0;
    return {left, top, block() == 0 ? macroblock.corner : left && top};
  }
};

/// Works out the `EdgeValues` at position `i`.
CUTWATER_PORTABLE void fill_edge(Intra4x4Scratch& scratch, Intra4x4Turn turn, Available available,
                                 int i, EdgeValues& edge) {
  constexpr int stride = Intra4x4Scratch::stride;
  constexpr int lacks_top_right = 0b1010'1000'1010'1000;
  const std::uint8_t* corner = scratch.at(4 * turn.column - 1, 4 * turn.row - 1);
  if (i == EdgeValues::mean) {
    const int left = corner[stride] + corner[2 * stride] + corner[3 * stride] + corner[4 * stride];
    edge.at[i] = mean_of(available, left, dot(load_word(corner + 1), repeated(1)), 2);
  } else if (i < EdgeValues::length) {
    const int last = (lacks_top_right >> turn.block() & 1) != 0 ? 8 : EdgeValues::length - 1;
    const auto at = [&](int position) {
      const int along = clamp(position, 0, last) - EdgeValues::corner;
      return corner[along < 0 ? -along * stride : along];
    };
    const int before = at(i - 1);
    const int here = at(i);
    const int after = at(i + 1);
    edge.at[i] = here;
    edge.at[EdgeValues::two_tap + i] = (here + after + 1) >> 1;
    edge.at[EdgeValues::three_tap + i] = (before + 2 * here + after + 2) >> 2;
  }
}

CUTWATER_PORTABLE void prepare_4x4(const PictureJob& job, int x, int y, const LaneBlocks& source,
                                   const IntraEdges& border, Intra4x4Scratch& scratch) {
  warp::each([&](int lane) {
    const int i = lane & 3;
    if (lane < luma_blocks) {
      scratch.source[lane] = source[lane];
      *scratch.at(lane, -1) = border.top[IntraEdges::origin + lane];
      *scratch.at(-1, lane) = border.left[IntraEdges::origin + lane];
    } else if (lane < 20) {
      scratch.modes[0][i + 1] = y > 0 ? mode_of(job, job.index(x, y - 1), 12 + i) : -1;
    } else if (lane < 24) {
      scratch.modes[i + 1][0] = x > 0 ? mode_of(job, job.index(x - 1, y), 4 * i + 3) : -1;
    } else if (lane == 24) {
      *scratch.at(-1, -1) = border.top[IntraEdges::origin - 1];
    }
  });
}

/// Leaves the samples, modes and levels in `scratch`. Gives up once the cost has reached `limit`.
CUTWATER_PORTABLE ResidualPart code_intra4x4(const PictureJob& job, int x, int y,
                                             const LaneBlocks& source, const IntraEdges& border,
                                             int limit, Intra4x4Scratch& scratch) {
  constexpr int no_key = 0x7fffffff;
  prepare_4x4(job, x, y, source, border, scratch);
  const Available around = intra_neighbours(job, x, y);
  const Quantizer quantizer(job.qp, job.rounding);
  LaneBlocks indices;
  warp::PerLane<int> bits;
  warp::each([&](int lane) {
    indices[lane] = edge_indices(lesser(lane & 15, intra4x4_modes - 1));
    bits[lane] = 0;
  });

  int cost = 0;
  CUTWATER_KEEP_LOOP
  for (int step = 0; step < 10; ++step) {
    warp::each([&](int lane) {
      const Intra4x4Turn turn(step, lane >> 4);
      if (!turn.exists()) return;
      fill_edge(scratch, turn, turn.available(around), lane & 15, scratch.edges[lane >> 4]);
    });

    warp::PerLane<CodedBlock> trials;
    warp::PerLane<int> keys;  // The cost, with the mode in place of its lowest bits.
    warp::each([&](int lane) {
      const Intra4x4Turn turn(step, lane >> 4);
      const int mode = lane & 15;
      keys[lane] = no_key;
      trials[lane] = {};
      if (!turn.exists()) return;
      if ((allowed_4x4_modes(turn.available(around), turn.block()) >> mode & 1) == 0) return;
      const int least = lesser(scratch.modes[turn.row][turn.column + 1],
                               scratch.modes[turn.row + 1][turn.column]);
      const int mode_bits = mode == (least < 0 ? dc_mode : least) ? 1 : 4;
      trials[lane] = code_block(scratch.source[turn.block()],
                                predict_4x4(scratch.edges[lane >> 4], indices[lane]), 0, 0,
                                quantizer, job.lambda, scratch.trials[lane]);
      const int trial_cost = trials[lane].plain_cost - trials[lane].gain + job.lambda * mode_bits;
      keys[lane] = trial_cost << 4 | mode;
    });

    const int first = warp::least([&](int lane) { return lane < 16 ? keys[lane] : no_key; });
    const int second = warp::least([&](int lane) { return lane < 16 ? no_key : keys[lane]; });
    cost += (first == no_key ? 0 : first >> 4) + (second == no_key ? 0 : second >> 4);
    if (cost >= limit) return {0, cost, 0};
    warp::each([&](int lane) {
      if (keys[lane] == no_key || keys[lane] != (lane < 16 ? first : second)) return;
      const Intra4x4Turn turn(step, lane >> 4);
      store_block(scratch.at(4 * turn.column, 4 * turn.row), Intra4x4Scratch::stride,
                  trials[lane].samples);
      scratch.modes[turn.row + 1][turn.column + 1] = lane & 15;
      scratch.levels[turn.block()] = scratch.trials[lane];
      bits[lane] += trials[lane].bits;
    });
  }

  const std::uint32_t coded = warp::ballot(
      [&](int lane) { return lane < luma_blocks && scratch.levels[lane].nonzero != 0; });
  const int token_bits = 4 * count_ones(block_pattern(coded));
  return {coded, cost + job.lambda * token_bits,
          token_bits + static_cast<int>(warp::sum([&](int lane) { return bits[lane]; }))};
}

}  // namespace cutwater::h264
