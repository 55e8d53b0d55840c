#pragma once

#include "output/encode/h264/coding/job.hpp"

/// Predicts samples from those above and to the left (8.3).
namespace cutwater::h264 {

/// Which neighbours a macroblock or block may use.
struct Available {
  bool left, top, corner;
};

/// The reconstructed samples around a macroblock in one plane. Both arrays begin with the corner,
/// which is placed so that the other samples are aligned.
struct alignas(4) IntraEdges {
  static constexpr int origin = 4;
  std::uint8_t top[origin + 16];
  std::uint8_t left[origin + 16];
};

CUTWATER_PORTABLE void load_borders(const PictureJob& job, int x, int y, Available available,
                                    IntraEdges (&borders)[3]) {
  warp::each([&](int lane) {
    const int plane = lane < 16 ? 0 : (lane >> 3) - 1;
    const int across = plane == 0 ? 4 : 2;
    const int i = lane & (4 * across - 1);
    const auto sample_of = [&](int dx, int dy, int column, int row) {
      const int block = (plane == 0 ? 0 : 12 + 4 * plane) + (row >> 2) * across + (column >> 2);
      const MacroblockSamples& neighbour = job.unfiltered[job.index(x - dx, y - dy)];
      return sample(neighbour.blocks[block].rows[row & 3], column & 3);
    };
    const int last = 4 * across - 1;
    const int top = available.top ? sample_of(0, 1, i, last) : 0;
    const int left = available.left ? sample_of(1, 0, last, i) : 0;
    const int corner = available.corner ? sample_of(1, 1, last, last) : 0;
    IntraEdges& border = borders[plane];
    border.top[IntraEdges::origin + i] = top;
    border.left[IntraEdges::origin + i] = left;
    if (i == 0) border.top[IntraEdges::origin - 1] = border.left[IntraEdges::origin - 1] = corner;
  });
}

/// The modes that predict a whole plane of a macroblock, in the numbers of Intra16x16.
enum WholeMode { vertical_mode, horizontal_mode, dc_mode, plane_mode };

/// Chroma numbers them differently.
constexpr int chroma_mode_number(int mode) { return mode % 2 == 0 ? 2 - mode : mode; }

constexpr bool allows_whole(Available available, int mode) {
  if (mode == vertical_mode) return available.top;
  if (mode == horizontal_mode) return available.left;
  return mode == dc_mode || available.corner;
}

/// The mean of the available sums, each of `1 << log_count` samples.
constexpr int mean_of(Available available, int left, int top, int log_count) {
  if (!available.left && !available.top) return 128;
  const int sum = (available.left ? left : top) + (available.top ? top : left);
  return (sum + (1 << log_count)) >> (log_count + 1);
}

CUTWATER_PORTABLE int predict_dc(const IntraEdges& border, Available available, BlockPlace place) {
  const auto sum = [](const std::uint8_t* edge, int from, int count) {
    int total = 0;
    for (int i = from; i < from + count; i += 4) {
      total = dot(load_word(edge + IntraEdges::origin + i), repeated(1), total);
    }
    return total;
  };
  if (place.plane == 0)
    return mean_of(available, sum(border.left, 0, 16), sum(border.top, 0, 16), 4);
  // A chroma block that touches only one of the edges prefers that one.
  if (place.x > place.y && available.top) available.left = false;
  if (place.y > place.x && available.left) available.top = false;
  return mean_of(available, sum(border.left, place.y, 4), sum(border.top, place.x, 4), 2);
}

CUTWATER_PORTABLE Block predict_plane(const IntraEdges& border, BlockPlace place) {
  const int half = place.side / 2;
  const auto slope = [&](const std::uint8_t* edge) {
    const std::uint8_t* centre = edge + IntraEdges::origin + half - 1;
    int sum = 0;
    CUTWATER_UNROLL
    for (int i = 1; i <= 8; ++i) sum += i <= half ? i * (centre[i] - centre[-i]) : 0;
    return ((place.plane == 0 ? 5 : 34) * sum + 32) >> 6;
  };
  const int per_x = slope(border.top);
  const int per_y = slope(border.left);
  const int last = IntraEdges::origin + place.side - 1;
  const int start = 16 * (border.top[last] + border.left[last] + 1) + per_x * (place.x + 1 - half) +
                    per_y * (place.y + 1 - half);
  Block block;
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) {
    const auto at = [&](int x) { return (start + per_x * x + per_y * y) >> 5; };
    block.rows[y] = pack_saturated(at(0), at(1), at(2), at(3));
  }
  return block;
}

/// One block of a whole plane's prediction.
CUTWATER_PORTABLE Block predict_whole(const IntraEdges& border, Available available,
                                      BlockPlace place, int mode) {
  if (mode == vertical_mode)
    return flat_block(load_word(border.top + IntraEdges::origin + place.x));
  if (mode == dc_mode) return flat_block(repeated(predict_dc(border, available, place)));
  if (mode == plane_mode) return predict_plane(border, place);
  const std::uint8_t* left = border.left + IntraEdges::origin + place.y;
  return {{repeated(left[0]), repeated(left[1]), repeated(left[2]), repeated(left[3])}};
}

/// Every sample that any Intra4x4 mode predicts is one of these, so that lanes with different modes
/// can run the same code. The edge runs up the left side, through the corner and along the top.
struct EdgeValues {
  static constexpr int length = 13;
  static constexpr int corner = 4;
  static constexpr int mean = length;   ///< The DC mode's value.
  static constexpr int two_tap = 16;    ///< Each sample's mean with the next.
  static constexpr int three_tap = 32;  ///< Each sample smoothed by both neighbours.

  std::uint8_t at[48];
};

inline constexpr int intra4x4_modes = 9;

/// Which of the `EdgeValues` a mode predicts at (x, y) (8.3.1.2).
constexpr int edge_index(int mode, int x, int y) {
  constexpr int two = EdgeValues::two_tap;
  constexpr int three = EdgeValues::three_tap;
  switch (mode) {
    case 0:  // Vertical
      return 5 + x;
    case 1:  // Horizontal
      return 3 - y;
    case 2:
      return EdgeValues::mean;
    case 3:  // Diagonal down left
      return three + 6 + x + y;
    case 4:  // Diagonal down right
      return three + 4 + x - y;
    case 5:  // Vertical right
      return 2 * x - y < -1 ? three + 5 - y : (y % 2 == 0 ? two : three) + 4 + x - y / 2;
    case 6:  // Horizontal down
      return 2 * y - x < -1 ? three + 3 + x : (x % 2 == 0 ? two + 3 : three + 4) - y + x / 2;
    case 7:  // Vertical left
      return (y % 2 == 0 ? two + 5 : three + 6) + x + y / 2;
    default:  // Horizontal up
      return x + 2 * y > 5 ? 0 : (x % 2 == 0 ? two : three) + 2 - y - x / 2;
  }
}

constexpr Block all_edge_indices(int mode) {
  const auto row = [mode](int y) {
    return pack(edge_index(mode, 0, y), edge_index(mode, 1, y), edge_index(mode, 2, y),
                edge_index(mode, 3, y));
  };
  return {{row(0), row(1), row(2), row(3)}};
}

CUTWATER_PORTABLE Block edge_indices(int mode) {
  // nvcc 13.0 leaves such a table all zeros on the device if a constructor fills it in a loop.
  static constexpr Block table[intra4x4_modes] = {
      all_edge_indices(0), all_edge_indices(1), all_edge_indices(2),
      all_edge_indices(3), all_edge_indices(4), all_edge_indices(5),
      all_edge_indices(6), all_edge_indices(7), all_edge_indices(8)};
  return table[mode];
}

CUTWATER_PORTABLE Block predict_4x4(const EdgeValues& edge, const Block& indices) {
  Block block;
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) {
    const auto at = [&](int x) { return edge.at[sample(indices.rows[y], x)]; };
    block.rows[y] = pack(at(0), at(1), at(2), at(3));
  }
  return block;
}

/// The modes that a block may use, with a bit for each. The top right block does without the two
/// that look into the next macroblock, so that nothing has to wait for that one.
constexpr int allowed_4x4_modes(Available available, int block) {
  constexpr int need_top = 0b010001001;
  constexpr int need_left = 0b100000010;
  constexpr int need_corner = 0b001110000;
  constexpr int need_top_right = 0b010001000;
  return 0b111111111 & ~(available.top ? 0 : need_top) & ~(available.left ? 0 : need_left) &
         ~(available.corner ? 0 : need_corner) & ~(block == 3 ? need_top_right : 0);
}

/// The Intra4x4 mode of a block, as its neighbours see it (8.3.1.1).
CUTWATER_PORTABLE int mode_of(const PictureJob& job, int index, int block) {
  const int mode = job.details[index].modes[block];
  return job.macroblocks[index].type == MacroblockType::intra4x4 ? mode : dc_mode;
}

}  // namespace cutwater::h264
