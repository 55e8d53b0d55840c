#pragma once

#include "output/encode/h264/coding/inter_prediction.hpp"
#include "output/encode/h264/coding/intra_prediction.hpp"

/// Writes each macroblock's syntax (7.3.5) on its own, once all decisions are final. One lane takes
/// the header and each other a block: they count their bits, add the counts up, and write.
namespace cutwater::h264 {

inline constexpr int pcm_sample_bits = 8 * 384;

/// Intra types follow the five inter ones in a P picture.
constexpr int intra_type_number(const PictureJob& job, int type) {
  return job.keyframe ? type : 5 + type;
}

/// The sink that writes into cleared words, beside other lanes.
struct SharedBitWriter {
  std::uint32_t* words;
  int position;

  CUTWATER_PORTABLE void put(std::uint32_t value, int length) {
    const std::uint64_t placed = std::uint64_t{value} << (64 - length - (position & 31));
    warp::merge(words[position >> 5], placed >> 32);
    if (const std::uint32_t rest = placed; rest != 0) warp::merge(words[(position >> 5) + 1], rest);
    position += length;
  }
};

/// The luma block that is sent `order`th: quadrant by quadrant.
constexpr int luma_block_at(int order) { return (order & 9) | (order & 2) << 1 | (order & 4) >> 1; }

/// The block to the left of or above another, which may lie in the next macroblock.
struct AdjacentBlock {
  int macroblock;  ///< Negative outside the picture.
  int block;
};

constexpr AdjacentBlock block_left_of(const PictureJob& job, int x, int y, int block) {
  const int last = block < luma_blocks ? 3 : 1;
  if ((block & last) != 0) return {job.index(x, y), block - 1};
  return {x > 0 ? job.index(x - 1, y) : -1, block + last};
}

constexpr AdjacentBlock block_above(const PictureJob& job, int x, int y, int block) {
  const int last = block < luma_blocks ? 12 : 2;
  if ((block & last) != 0) return {job.index(x, y), block - (block < luma_blocks ? 4 : 2)};
  return {y > 0 ? job.index(x, y - 1) : -1, block + last};
}

/// Chooses a block's table by its neighbours' counts (9.2.1).
CUTWATER_PORTABLE TokenTable table_for(const PictureJob& job, int x, int y, int block) {
  if (block >= chroma_dc_block) return TokenTable::chroma_dc;
  if (block == luma_dc_block) block = 0;
  const auto count = [&](AdjacentBlock other) {
    if (other.macroblock < 0) return -1;
    const Macroblock macroblock = job.macroblocks[other.macroblock];
    if (macroblock.type == MacroblockType::pcm) return 16;
    if ((macroblock.coded >> other.block & 1) == 0) return 0;
    return count_ones(job.details[other.macroblock].levels[other.block].nonzero);
  };
  const int left = count(block_left_of(job, x, y, block));
  const int above = count(block_above(job, x, y, block));
  return token_table(left >= 0 && above >= 0 ? (left + above + 1) >> 1 : greater(left, above));
}

/// The code for an Intra4x4 block's mode: a flag if it is the predicted one, else one of the
/// others.
CUTWATER_PORTABLE Code mode_code(const PictureJob& job, int x, int y, int block) {
  const AdjacentBlock left = block_left_of(job, x, y, block);
  const AdjacentBlock above = block_above(job, x, y, block);
  const int predicted = left.macroblock < 0 || above.macroblock < 0
                            ? dc_mode
                            : lesser(mode_of(job, left.macroblock, left.block),
                                     mode_of(job, above.macroblock, above.block));
  const int mode = job.details[job.index(x, y)].modes[block];
  Code code;
  code.value = mode == predicted ? 1 : mode - (mode > predicted);
  code.length = mode == predicted ? 1 : 4;
  return code;
}

struct SyntaxScratch {
  MacroblockBits bits;
  Levels levels[warp::size];
  Code modes[luma_blocks];
  MotionVector differences[4];  ///< Of each quadrant's vector from its prediction.
};

template <class Sink>
CUTWATER_PORTABLE void put_header(Sink& sink, const PictureJob& job, const Macroblock& macroblock,
                                  int pattern, Partitions partitions,
                                  const SyntaxScratch& scratch) {
  if (macroblock.type == MacroblockType::intra16x16) {
    const int type = 1 + macroblock.luma_mode + 4 * (pattern >> 4) + ((pattern & 15) != 0 ? 12 : 0);
    put_unsigned(sink, intra_type_number(job, type));
    put_unsigned(sink, macroblock.chroma_mode);
    put_signed(sink, 0);  // mb_qp_delta
    return;
  }
  if (macroblock.type == MacroblockType::intra4x4) {
    put_unsigned(sink, intra_type_number(job, 0));
    for (const Code mode : scratch.modes) put_code(sink, mode);
    put_unsigned(sink, macroblock.chroma_mode);
  } else {
    put_unsigned(sink, static_cast<int>(partitions));
    if (partitions == Partitions::quadrants) sink.put(15, 4);  // No quadrant is split further.
    CUTWATER_KEEP_LOOP
    for (int i = 0; i <= partition_bits(partitions); ++i) {
      if (!starts_partition(partitions, i)) continue;
      put_signed(sink, scratch.differences[i].x);
      put_signed(sink, scratch.differences[i].y);
    }
  }
  put_unsigned(sink, pattern_number(macroblock.is_intra(), pattern));
  if (pattern != 0) put_signed(sink, 0);  // mb_qp_delta
}

/// The block that a lane sends, or -1. The lanes are in the order of the syntax, after the
/// header's.
constexpr int block_sent_by(int lane, int pattern, bool intra16x16) {
  if (lane == 0 || lane > all_blocks) return -1;
  if (lane == 1) return intra16x16 ? luma_dc_block : -1;
  if (lane < 18) {
    const int quadrants = intra16x16 ? 15 : 1 << (lane - 2) / 4;
    return (pattern & quadrants) != 0 ? luma_block_at(lane - 2) : -1;
  }
  if (lane < 20) return pattern >= 16 ? chroma_dc_block + lane - 18 : -1;
  return pattern >= 32 ? luma_blocks + lane - 20 : -1;
}

/// Only the samples: their type and alignment are added when their place in the slice is known.
CUTWATER_PORTABLE void write_pcm(const PictureJob& job, int index) {
  warp::each([&](int lane) {
    if (lane == 0) job.lengths[index] = pcm_length;
    if (lane >= sample_blocks) return;
    const BlockPlace place(lane);
    const int start = (place.plane == 0 ? 0 : 192 + 64 * place.plane) + place.x;
    for (int row = 0; row < 4; ++row) {
      const SampleWord four = job.unfiltered[index].blocks[lane].rows[row];
      job.syntax[index].words[(start + (place.y + row) * place.side) / 4] =
          pack(sample(four, 3), sample(four, 2), sample(four, 1), sample(four, 0));
    }
  });
}

CUTWATER_PORTABLE void write_macroblock(const PictureJob& job, int x, int y,
                                        SyntaxScratch& scratch) {
  const int index = job.index(x, y);
  const Macroblock macroblock = job.macroblocks[index];
  const Motion motion = job.motion[index];
  if (macroblock.coded == 0 &&
      motion.is_all(PackedVector::of(predict_vector(job, job.motion, x, y).skip))) {
    warp::once([&] { job.lengths[index] = 0; });
    return;
  }
  if (macroblock.type == MacroblockType::pcm) {
    write_pcm(job, index);
    return;
  }

  const int pattern = block_pattern(macroblock.coded);
  const bool intra16x16 = macroblock.type == MacroblockType::intra16x16;
  const Partitions partitions = motion.partitions();
  warp::PerLane<int> blocks;
  warp::PerLane<TokenTable> tables;
  warp::each([&](int lane) {
    for (int i = lane; i < MacroblockBits::capacity; i += warp::size) scratch.bits.words[i] = 0;
    if (macroblock.type == MacroblockType::intra4x4 && lane < luma_blocks) {
      scratch.modes[lane] = mode_code(job, x, y, luma_block_at(lane));
    }
    if (!macroblock.is_intra() && lane < 4) {
      const MotionVector vector = job.motion[index].at(lane);
      const MotionVector predicted = predict_partition(job, job.motion, x, y, partitions, lane);
      scratch.differences[lane] = {vector.x - predicted.x, vector.y - predicted.y};
    }
    const int block = blocks[lane] = block_sent_by(lane, pattern, intra16x16);
    tables[lane] = block < 0 ? TokenTable{} : table_for(job, x, y, block);
    scratch.levels[lane].nonzero = 0;
    if (block >= 0 && (macroblock.coded >> block & 1) != 0) {
      scratch.levels[lane] = job.details[index].levels[block];
    }
  });
  const auto put_part = [&](auto& sink, int lane) {
    const int block = blocks[lane];
    if (lane == 0) put_header(sink, job, macroblock, pattern, partitions, scratch);
    if (block < 0) return;
    const int first = block < sample_blocks && (intra16x16 || block >= luma_blocks);
    put_block(sink, scratch.levels[lane].at, scratch.levels[lane].nonzero, first, tables[lane]);
  };

  warp::PerLane<int> positions;
  warp::each([&](int lane) {
    BitCounter counter;
    put_part(counter, lane);
    positions[lane] = counter.bits;
  });
  const int length = warp::exclusive_scan(positions);
  warp::each([&](int lane) {
    SharedBitWriter writer{scratch.bits.words, positions[lane]};
    put_part(writer, lane);
  });
  warp::each([&](int lane) {
    if (lane == 0) job.lengths[index] = length;
    for (int i = lane; 32 * i < length; i += warp::size) {
      job.syntax[index].words[i] = scratch.bits.words[i];
    }
  });
}

}  // namespace cutwater::h264
