#pragma once

#include "output/encode/h264/coding/cavlc.hpp"

/// Predicts vectors from their neighbours (8.4.1), and samples from the reference (8.4.2).
namespace cutwater::h264 {

/// The vectors that the macroblock at (x, y) may use: those that stay within the reference's
/// margin, and within the range that every level allows.
struct VectorRange {
  int left, right, up, down;

  constexpr VectorRange(const PictureJob& job, int x, int y)
      : left(-reach(x)),
        right(reach(job.columns - 1 - x)),
        up(-reach(y)),
        down(reach(job.rows - 1 - y)) {}

  constexpr MotionVector nearest(int x, int y) const {
    return {lesser(greater(x, left), right), lesser(greater(y, up), down)};
  }
  constexpr bool holds(MotionVector vector) const { return nearest(vector.x, vector.y) == vector; }

 private:
  static constexpr int reach(int macroblocks_to_edge) {
    return 4 * lesser(16 * macroblocks_to_edge + ReferencePlanes::margin - 12, 63);
  }
};

struct VectorPrediction {
  MotionVector predicted;  ///< A vector is sent as its difference from this.
  MotionVector skip;       ///< The vector of a skipped macroblock.

  CUTWATER_PORTABLE int bits(MotionVector vector) const {
    return signed_length(vector.x - predicted.x) + signed_length(vector.y - predicted.y);
  }
};

struct NeighbourVector {
  MotionVector vector;
  bool inter;
};

constexpr NeighbourVector as_neighbour(PackedVector vector) { return {vector, true}; }
constexpr NeighbourVector as_neighbour(const Macroblock& macroblock) {
  return {macroblock.vector, !macroblock.is_intra()};
}

constexpr int median(int a, int b, int c) {
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

/// `field` has a vector or a macroblock for each macroblock.
template <class T>
CUTWATER_PORTABLE VectorPrediction predict_vector(const PictureJob& job, const T* field, int x,
                                                  int y) {
  const T* here = field + job.index(x, y);
  NeighbourVector a{}, b{}, c{};
  if (x > 0) a = as_neighbour(here[-1]);
  if (y > 0) {
    b = as_neighbour(here[-job.columns]);
    if (job.columns > 1) c = as_neighbour(here[(x + 1 < job.columns ? 1 : -1) - job.columns]);
  }
  MotionVector predicted = {median(a.vector.x, b.vector.x, c.vector.x),
                            median(a.vector.y, b.vector.y, c.vector.y)};
  if (a.inter + b.inter + c.inter == 1) {
    predicted = {a.vector.x + b.vector.x + c.vector.x, a.vector.y + b.vector.y + c.vector.y};
  }
  const bool still = x == 0 || y == 0 || (a.inter && a.vector == MotionVector{}) ||
                     (b.inter && b.vector == MotionVector{});
  return {predicted, still ? MotionVector{} : predicted};
}

/// The `N` luma blocks from (x, y) on, moved by a vector of whole samples.
template <int N>
CUTWATER_PORTABLE Blocks<N> whole_luma(const ReferencePlanes& reference, int x, int y,
                                       MotionVector vector) {
  return load_blocks<N>(reference.luma,
                        (y + (vector.y >> 2)) * reference.stride + x + (vector.x >> 2),
                        reference.stride);
}

/// The same for any vector. A quarter position is the mean of two half positions.
template <int N>
CUTWATER_PORTABLE Blocks<N> predict_luma(const ReferencePlanes& reference, int x, int y,
                                         MotionVector vector) {
  const auto at_half = [&](int half_x, int half_y) {
    const int plane = (half_x & 1) + 2 * (half_y & 1);
    const int offset = (y + (half_y >> 1)) * reference.stride + x + (half_x >> 1);
    return load_blocks<N>(reference.luma, plane * reference.plane_bytes + offset, reference.stride);
  };
  const int left = vector.x >> 1;
  const int top = vector.y >> 1;
  // Of the two diagonals, the standard takes the one that misses the whole and the centre position.
  const int rising = ~(left + top) & vector.y & 1;
  Blocks<N> blocks = at_half(left, top + rising);
  if (((vector.x | vector.y) & 1) == 0) return blocks;
  const Blocks<N> other = at_half(left + (vector.x & 1), top + (vector.y & 1) - rising);
  CUTWATER_UNROLL
  for (int i = 0; i < 4 * N; ++i) {
    SampleWord& row = blocks.at[i / 4].rows[i % 4];
    row = average(row, other.at[i / 4].rows[i % 4]);
  }
  return blocks;
}

/// `plane` is 0 for Cb and 1 for Cr.
CUTWATER_PORTABLE Block predict_chroma(const ReferencePlanes& reference, int plane, int x, int y,
                                       MotionVector vector) {
  const int offset = plane * reference.chroma_offset + (y + (vector.y >> 3)) * reference.stride +
                     x + (vector.x >> 3);
  const int right = vector.x & 7;
  const int down = vector.y & 7;
  if ((right | down) == 0) return load_blocks<1>(reference.chroma, offset, reference.stride).at[0];

  Block block;
  SampleWord even_above = 0;
  SampleWord odd_above = 0;
  CUTWATER_UNROLL
  for (int row = 0; row <= 4; ++row) {
    const std::uint8_t* at = reference.chroma + (offset & ~3) + row * reference.stride;
    const SampleWord here = shifted(load_word(at), load_word(at + 4), offset & 3);
    const SampleWord next = shifted(load_word(at), load_word(at + 4), (offset & 3) + 1);
    const SampleWord even = (8 - right) * even_samples(here) + right * even_samples(next);
    const SampleWord odd = (8 - right) * odd_samples(here) + right * odd_samples(next);
    const auto blend = [&](SampleWord above, SampleWord below) {
      return even_samples(((8 - down) * above + down * below + 0x00200020) >> 6);
    };
    if (row > 0) block.rows[row - 1] = blend(even_above, even) | blend(odd_above, odd) << 8;
    even_above = even;
    odd_above = odd;
  }
  return block;
}

CUTWATER_PORTABLE void predict_inter(const PictureJob& job, int x, int y, MotionVector vector,
                                     LaneBlocks& prediction) {
  warp::each([&](int lane) {
    const BlockPlace place(lane);
    if (lane < luma_blocks) {
      prediction[lane] =
          predict_luma<1>(job.reference, 16 * x + place.x, 16 * y + place.y, vector).at[0];
    } else if (lane < sample_blocks) {
      prediction[lane] =
          predict_chroma(job.reference, place.plane - 1, 8 * x + place.x, 8 * y + place.y, vector);
    } else {
      prediction[lane] = {};
    }
  });
}

}  // namespace cutwater::h264
