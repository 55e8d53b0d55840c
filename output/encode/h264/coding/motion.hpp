#pragma once

#include <cstdint>

/// Motion vectors, and the partitions of a macroblock that have them.
namespace cutwater::h264 {

/// In quarters of a luma sample.
struct MotionVector {
  int x, y;

  constexpr bool operator==(const MotionVector&) const = default;
};

/// The same in one word, or else `none`, which reads as a zero vector.
struct PackedVector {
  int word;

  static constexpr PackedVector of(MotionVector vector) {
    return {vector.y * 0x10000 | (2 * vector.x & 0xffff)};
  }
  /// For what is intra, or outside the picture.
  static constexpr PackedVector none() { return {1}; }

  constexpr bool exists() const { return (word & 1) == 0; }
  constexpr operator MotionVector() const {
    return {static_cast<std::int16_t>(word) >> 1, word >> 16};
  }
  constexpr bool operator==(const PackedVector&) const = default;
};

/// How a macroblock is partitioned. The numbers are its `mb_type`.
enum class Partitions { whole, top_and_bottom, left_and_right, quadrants };

/// The bits of a quadrant's number that tell one partition from another.
constexpr int partition_bits(Partitions partitions) {
  return 0b11'01'10'00 >> 2 * static_cast<int>(partitions) & 3;
}

/// Whether a quadrant is the top left one of its partition.
constexpr bool starts_partition(Partitions partitions, int quadrant) {
  return (quadrant & ~partition_bits(partitions)) == 0;
}

/// The length of the `mb_type`, and of the quadrants' `sub_mb_type`.
constexpr int type_length(Partitions partitions) {
  return partitions == Partitions::whole ? 1 : (partitions == Partitions::quadrants ? 9 : 3);
}

/// A macroblock's vectors, one for each 8x8 quadrant in raster order.
struct alignas(16) Motion {
  PackedVector vectors[4];

  static constexpr Motion all(PackedVector vector) { return {{vector, vector, vector, vector}}; }

  constexpr PackedVector at(int quadrant) const { return vectors[quadrant]; }
  /// The same for a local variable, which an index would move out of a GPU's registers.
  constexpr PackedVector pick(int quadrant) const {
    const int a = vectors[0].word, b = vectors[1].word, c = vectors[2].word, d = vectors[3].word;
    return {quadrant < 2 ? (quadrant == 0 ? a : b) : (quadrant == 2 ? c : d)};
  }
  constexpr bool is_all(PackedVector vector) const {
    return vectors[0] == vector && partitions() == Partitions::whole;
  }
  /// The fewest that can hold these vectors.
  constexpr Partitions partitions() const {
    const bool rows = vectors[0] != vectors[2] || vectors[1] != vectors[3];
    const bool columns = vectors[0] != vectors[1] || vectors[2] != vectors[3];
    return static_cast<Partitions>(rows + 2 * columns);
  }
};

/// What the first round of the search has found for a whole macroblock.
struct alignas(8) FirstChoice {
  PackedVector vector;
  int cost;

  constexpr PackedVector at(int /*quadrant*/) const { return vector; }
};

}  // namespace cutwater::h264
