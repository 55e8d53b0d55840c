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

constexpr int median(int a, int b, int c) {
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

/// The vectors to the left of a partition, above it and diagonally above it (8.4.1.3.2).
struct NeighbourVectors {
  PackedVector a, b, c;

  /// For the partition that holds `quadrant`. `field` has a `Motion` or a `FirstChoice` for each
  /// macroblock, also for the one at (x, y).
  template <class T>
  CUTWATER_PORTABLE static NeighbourVectors of(const PictureJob& job, const T* field, int x, int y,
                                               Partitions partitions, int quadrant) {
    // These count in quadrants.
    const int first = quadrant & partition_bits(partitions);
    const int left = 2 * x + (first & 1);
    const int top = 2 * y + (first >> 1);
    const int right = left + 2 - (partition_bits(partitions) & 1);
    const bool right_is_coded = first < 2 ? right < 2 * job.columns : (right & 1) != 0;
    const auto at = [&](int column, int row) {
      if (column < 0 || row < 0) return PackedVector::none();
      return field[job.index(column >> 1, row >> 1)].at((column & 1) + 2 * (row & 1));
    };
    return {at(left - 1, top), at(left, top - 1), at(right_is_coded ? right : left - 1, top - 1)};
  }

  CUTWATER_PORTABLE MotionVector predict(Partitions partitions, int quadrant) const {
    if (partitions == Partitions::top_and_bottom || partitions == Partitions::left_and_right) {
      const PackedVector preferred = partitions == Partitions::top_and_bottom
                                         ? PackedVector{quadrant < 2 ? b.word : a.word}
                                         : PackedVector{quadrant % 2 == 0 ? a.word : c.word};
      if (preferred.exists()) return preferred;
    }
    const MotionVector u = a, v = b, w = c;
    if (a.exists() + b.exists() + c.exists() == 1) return {u.x + v.x + w.x, u.y + v.y + w.y};
    return {median(u.x, v.x, w.x), median(u.y, v.y, w.y)};
  }
};

/// A vector is sent as its difference from this.
template <class T>
CUTWATER_PORTABLE MotionVector predict_partition(const PictureJob& job, const T* field, int x,
                                                 int y, Partitions partitions, int quadrant) {
  return NeighbourVectors::of(job, field, x, y, partitions, quadrant).predict(partitions, quadrant);
}

CUTWATER_PORTABLE int vector_length(MotionVector vector, MotionVector predicted) {
  return signed_length(vector.x - predicted.x) + signed_length(vector.y - predicted.y);
}

/// For a whole macroblock.
struct VectorPrediction {
  MotionVector predicted;
  MotionVector skip;  ///< Its vector if it is skipped.
};

template <class T>
CUTWATER_PORTABLE VectorPrediction predict_vector(const PictureJob& job, const T* field, int x,
                                                  int y) {
  const auto around = NeighbourVectors::of(job, field, x, y, Partitions::whole, 0);
  const MotionVector predicted = around.predict(Partitions::whole, 0);
  const bool still = x == 0 || y == 0 || around.a.word == 0 || around.b.word == 0;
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

/// `vector_of(quadrant)` gives the vectors.
template <class F>
CUTWATER_PORTABLE void predict_inter(const PictureJob& job, int x, int y, F vector_of,
                                     LaneBlocks& prediction) {
  warp::each([&](int lane) {
    const BlockPlace place(lane);
    const MotionVector vector = vector_of(place.quadrant());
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
