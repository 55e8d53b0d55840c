#pragma once

#include "core/picture/picture.hpp"
#include "output/encode/h264/coding/block.hpp"
#include "output/encode/h264/coding/motion.hpp"
#include "output/encode/h264/coding/tuning.hpp"

/// What the passes over a picture read and write. Numbers such as 8.4.1 name the standard's
/// clauses.
namespace cutwater::h264 {

/// A macroblock's blocks are numbered: luma in raster order, then Cb and Cr likewise, then the DC
/// coefficients that are coded apart. Lane n usually works on block n.
inline constexpr int luma_blocks = 16;
inline constexpr int sample_blocks = 24;
inline constexpr int luma_dc_block = 24;
inline constexpr int chroma_dc_block = 25;  ///< Cb's; Cr's follows.
inline constexpr int all_blocks = 27;

/// Sets of blocks, with a bit for each.
inline constexpr std::uint32_t luma_set = 0xffff;
inline constexpr std::uint32_t chroma_ac_set = 0xff0000;
inline constexpr std::uint32_t chroma_dc_set = 3 << chroma_dc_block;
constexpr std::uint32_t quadrant_set(int index) { return 0x33 << (index % 2 * 2 + index / 2 * 8); }

/// Where one of the `sample_blocks` lies in its macroblock.
struct BlockPlace {
  int plane;  ///< 0 for luma, 1 for Cb and 2 for Cr.
  int side;   ///< The macroblock's width in that plane.
  int x, y;

  constexpr explicit BlockPlace(int block)
      : plane(block < luma_blocks ? 0 : (block >> 2) - 3),
        side(block < luma_blocks ? 16 : 8),
        x(4 * (block < luma_blocks ? block & 3 : block & 1)),
        y(4 * (block < luma_blocks ? block >> 2 : block >> 1 & 1)) {}

  constexpr int quadrant() const { return (2 * x >= side) + 2 * (2 * y >= side); }
};

enum class MacroblockType : std::uint8_t { inter, intra4x4, intra16x16, pcm };

/// What the intra pass is asked to try against an inter macroblock.
enum class IntraTrial : std::uint8_t {
  none,
  plain,     ///< Only Intra16x16.
  detailed,  ///< Also Intra4x4.
};

struct alignas(16) Macroblock {
  std::uint32_t coded;  ///< The set of blocks that have coefficients.
  MacroblockType type;
  std::uint8_t luma_mode;  ///< Of `intra16x16`.
  std::uint8_t chroma_mode;
  IntraTrial trial;  ///< It has to beat `cost`.
  int cost;

  constexpr bool is_intra() const { return type != MacroblockType::inter; }
};

/// A block's quantised coefficients, in the order in which they are scanned.
struct alignas(4) Levels {
  std::int16_t at[16];
  /// A bit for each that is not zero. It also spreads the lanes over shared memory's banks.
  std::uint32_t nonzero;
};

/// What is too large to write for every macroblock.
struct MacroblockDetail {
  Levels levels[all_blocks];  ///< Valid for the blocks that are `coded`.
  std::uint8_t modes[16];     ///< Valid for `intra4x4`.
};

struct MacroblockSamples {
  Block blocks[sample_blocks];
};

/// The most that a macroblock may take (A.3.1).
inline constexpr int max_macroblock_bits = 3200;

/// A macroblock's syntax, from the highest bit of the first word on.
struct MacroblockBits {
  static constexpr int capacity = max_macroblock_bits / 32;
  std::uint32_t words[capacity];
};

/// Stands for the length of a PCM macroblock, which depends on where it starts.
inline constexpr int pcm_length = 0xffff;

/// A macroblock that is not skipped, and the position in the slice at which it ends.
struct SliceEntry {
  int macroblock;
  int end;
};

/// How a picture turned out.
struct SliceSummary {
  int bits;      ///< From the start of the slice header to the end of the last entry.
  int entries;   ///< The header is the first.
  int last_run;  ///< The number of macroblocks that are skipped at the end.
  int moving;    ///< The number that have a vector, or are Intra4x4 or PCM.
};

/// The last picture, with its edges repeated all round so that no vector needs a clamp.
struct ReferencePlanes {
  static constexpr int margin = 32;

  /// Sample (0, 0) of four planes: the samples, then the half-way points to their right, below them
  /// and diagonally.
  std::uint8_t* luma;
  std::uint8_t* chroma;  ///< Sample (0, 0) of Cb. Chroma's margins are half as wide.
  int stride;            ///< Of all planes.
  int plane_bytes;       ///< From one luma plane to the next.
  int chroma_offset;     ///< From Cb to Cr, which lies to its right.
};

/// Where levels round up, in 256ths of a step. Rounding down saves bits, and most of all for a
/// coefficient that would end a run of zeros.
struct Deadzone {
  std::uint8_t threshold;  ///< The least that becomes 1.
  std::uint8_t per_zero;   ///< What each zero before the coefficient adds to that.
  std::uint8_t offset;     ///< What is added before larger ones are cut off.
};

/// One picture to encode. It is a kernel's argument, and owns nothing.
struct PictureJob {
  Plane source[3];
  int columns, rows;  ///< Of macroblocks.
  bool keyframe;
  Deadzone rounding;
  int qp;
  int lambda;         ///< The worth of a bit in squared error times `distortion_scale`.
  int motion_lambda;  ///< The same in absolute error.
  int header_bits;    ///< The room to leave for the slice header.
  int max_bits;       ///< A larger picture is not finished, and leaves the reference as it was.

  // These last from one picture to the next.
  ReferencePlanes reference;
  Motion* motion;  ///< The last try's, until the inter pass has written this one's.

  Macroblock* macroblocks;
  FirstChoice* searched;       ///< By the first round of the search.
  Motion* refined;             ///< By the second.
  std::uint16_t* intra_steps;  ///< Each macroblock's `intra_step`.
  MacroblockDetail* details;
  MacroblockSamples* unfiltered;
  std::uint8_t* filtered;  ///< Three planes without margins, one after the other.
  MacroblockBits* syntax;
  std::uint16_t* lengths;  ///< Of `syntax`; 0 for a skipped macroblock, or `pcm_length`.
  SliceEntry* entries;
  SliceSummary* summary;

  constexpr int count() const { return columns * rows; }
  constexpr int index(int x, int y) const { return y * columns + x; }
  constexpr bool fits() const { return summary->bits <= max_bits; }

  constexpr Plane filtered_plane(int plane) const {
    const int side = plane == 0 ? 16 : 8;
    const int before = plane == 0 ? 0 : 192 + 64 * plane;
    return {filtered + before * count(), side * columns, side * columns, side * rows};
  }
};

inline constexpr int distortion_scale = 16;

/// A block of the source. Past its right and bottom edges, those repeat.
CUTWATER_PORTABLE Block source_block(const Plane& plane, int x, int y) {
  Block block;
  const int inside = plane.width - x;
  CUTWATER_UNROLL
  for (int row = 0; row < 4; ++row) {
    const std::uint8_t* line = plane.data + lesser(y + row, plane.height - 1) * plane.stride;
    if (inside >= 4) {
      block.rows[row] = load_word(line + x);
    } else {
      const auto at = [&](int i) { return line[x + lesser(i, inside - 1)]; };
      block.rows[row] = pack(at(0), at(1), at(2), at(3));
    }
  }
  return block;
}

using LaneBlocks = warp::PerLane<Block>;

/// Gives each of the first `sample_blocks` lanes its block of the macroblock at (x, y).
CUTWATER_PORTABLE void load_source(const PictureJob& job, int x, int y, LaneBlocks& source) {
  warp::each([&](int lane) {
    const BlockPlace place(lesser(lane, sample_blocks - 1));
    source[lane] =
        source_block(job.source[place.plane], x * place.side + place.x, y * place.side + place.y);
  });
}

}  // namespace cutwater::h264
