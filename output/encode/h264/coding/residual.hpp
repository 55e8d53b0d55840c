#pragma once

#include "output/encode/h264/coding/transform.hpp"

/// Codes what a prediction of a whole macroblock leaves over. Each block, each 8x8 quadrant and the
/// chroma keep their levels only if those lower the cost: squared error plus lambda times bits.
namespace cutwater::h264 {

/// A warp's shared memory for this.
struct ResidualScratch {
  Levels levels[all_blocks];
  int sums[sample_blocks];
};

/// The outcome for luma or for chroma.
struct ResidualPart {
  std::uint32_t coded;
  int cost;
  int bits;
};

struct Residual {
  ResidualPart luma, chroma;
};

/// Whether the entry of the DC transform for a frequency and a block, both in raster order, is -1.
constexpr bool luma_dc_negates(int frequency, int block) {
  constexpr int rows = 0xa6c0;
  return ((rows >> ((frequency & 12) + (block >> 2))) ^
          (rows >> (4 * (frequency & 3) + (block & 3)))) &
         1;
}

constexpr bool chroma_dc_negates(int frequency, int block) {
  return 0b0110 >> (frequency & block & 3) & 1;
}

/// Codes the DC of the blocks from `first_block` on (8.5.10 and 8.5.11), and gives each lane what
/// its own decodes to.
CUTWATER_PORTABLE void code_dc(int first_block, const LaneBlocks& source,
                               const LaneBlocks& prediction,
                               const warp::PerLane<Quantizer>& quantizers, ResidualScratch& scratch,
                               warp::PerLane<int>& dc) {
  const auto takes_part = [&](int lane) { return lane >= first_block && lane < sample_blocks; };
  const auto chroma_levels = [&](int lane) {
    return scratch.levels[chroma_dc_block + (lane >> 2 & 1)].at;
  };
  std::int16_t* const luma_levels = scratch.levels[luma_dc_block].at;

  warp::each([&](int lane) {
    dc[lane] = 0;
    if (takes_part(lane)) scratch.sums[lane] = sum_of_differences(source[lane], prediction[lane]);
  });
  const std::uint32_t nonzero = warp::ballot([&](int lane) {
    if (!takes_part(lane)) return false;
    int sum = 0;
    if (lane < luma_blocks) {
      for (int i = 0; i < 16; ++i) {
        sum += luma_dc_negates(zigzag(lane), i) ? -scratch.sums[i] : scratch.sums[i];
      }
      return (luma_levels[lane] = quantizers[lane].dc_level(sum, 2)) != 0;
    }
    const int* sums = scratch.sums + (lane & ~3);
    for (int i = 0; i < 4; ++i) sum += chroma_dc_negates(lane, i) ? -sums[i] : sums[i];
    return (chroma_levels(lane)[lane & 3] = quantizers[lane].dc_level(sum, 1)) != 0;
  });
  warp::each([&](int lane) {
    if (lane == luma_dc_block) scratch.levels[lane].nonzero = nonzero & luma_set;
    if (lane == chroma_dc_block) scratch.levels[lane].nonzero = nonzero >> 16 & 15;
    if (lane == chroma_dc_block + 1) scratch.levels[lane].nonzero = nonzero >> 20;
    if (nonzero == 0 || !takes_part(lane)) return;
    int sum = 0;
    if (lane < luma_blocks) {
      CUTWATER_UNROLL
      for (int i = 0; i < 16; ++i) {
        sum += luma_dc_negates(zigzag(i), lane) ? -luma_levels[i] : luma_levels[i];
      }
      dc[lane] = (sum * quantizers[lane].steps[0] + 2) >> 2;
    } else {
      const std::int16_t* levels = chroma_levels(lane);
      for (int i = 0; i < 4; ++i) sum += chroma_dc_negates(i, lane) ? -levels[i] : levels[i];
      dc[lane] = sum * quantizers[lane].steps[0] >> 1;
    }
  });
}

/// Turns `samples` from the prediction into the reconstruction, and leaves the levels in `scratch`.
/// `intra` means Intra16x16.
CUTWATER_PORTABLE Residual code_residual(const PictureJob& job, bool intra,
                                         const LaneBlocks& source, LaneBlocks& samples,
                                         ResidualScratch& scratch) {
  const int first_with_dc = intra ? 0 : luma_blocks;
  warp::PerLane<Quantizer> quantizers;
  warp::each([&](int lane) {
    quantizers[lane] = {lane < luma_blocks ? job.qp : chroma_qp(job.qp), job.rounding};
  });
  warp::PerLane<int> dc;
  code_dc(first_with_dc, source, samples, quantizers, scratch, dc);

  warp::PerLane<CodedBlock> blocks;
  warp::each([&](int lane) {
    blocks[lane] = {};
    if (lane < sample_blocks) {
      blocks[lane] = code_block(source[lane], samples[lane], lane >= first_with_dc, dc[lane],
                                quantizers[lane], job.lambda, scratch.levels[lane]);
    } else if (lane < all_blocks && scratch.levels[lane].nonzero != 0) {
      blocks[lane].bits = estimate_bits(scratch.levels[lane], 0, lane != luma_dc_block);
      blocks[lane].gain = -job.lambda * blocks[lane].bits;
    }
  });
  const std::uint32_t has_levels = warp::ballot([&](int lane) { return blocks[lane].bits != 0; });
  const auto total = [&](std::uint32_t set, auto term) {
    return static_cast<int>(
        warp::sum([&](int lane) { return (set >> lane & 1) != 0 ? term(lane) : 0; }));
  };
  const auto gain = [&](int lane) { return blocks[lane].gain; };
  const auto plain_cost = [&](int lane) { return blocks[lane].plain_cost; };
  const auto bits = [&](int lane) { return blocks[lane].bits; };

  // A set's blocks are sent together: one with levels makes the empty ones cost a bit each.
  const auto keep_if_worth = [&](ResidualPart& part, std::uint32_t set, int overhead) {
    if ((has_levels & set) == 0) return;
    const int saved = total(set, gain) - job.lambda * overhead;
    if (saved <= 0) return;
    part = {part.coded | (has_levels & set), part.cost - saved,
            part.bits + total(set, bits) + overhead};
  };
  const auto without_ac = [&](std::uint32_t set, std::uint32_t dc_set) {
    const int dc_bits = (has_levels & dc_set) != 0 ? total(dc_set, bits) : 0;
    return ResidualPart{has_levels & dc_set, total(set, plain_cost) + job.lambda * dc_bits,
                        dc_bits};
  };

  Residual residual{without_ac(luma_set, 1 << luma_dc_block),
                    without_ac(chroma_ac_set, chroma_dc_set)};
  if (intra) {
    keep_if_worth(residual.luma, luma_set, 18);
  } else {
    CUTWATER_KEEP_LOOP
    for (int i = 0; i < 4; ++i)
      keep_if_worth(residual.luma, quadrant_set(i), tuning::quadrant_bits);
  }
  keep_if_worth(residual.chroma, chroma_ac_set, 10);
  if (residual.chroma.coded != 0) {
    const int uncoded =
        distortion_scale * total(chroma_ac_set, [&](int i) { return ssd(source[i], samples[i]); });
    if (uncoded <= residual.chroma.cost + 2 * job.lambda) residual.chroma = {0, uncoded, 0};
  }

  const std::uint32_t coded = residual.luma.coded | residual.chroma.coded;
  if (coded == 0) return residual;
  warp::each([&](int lane) {
    if ((coded >> lane & 1) != 0) {
      samples[lane] = blocks[lane].samples;
    } else if (lane < luma_blocks || residual.chroma.coded != 0) {
      samples[lane] = with_dc(samples[lane], dc[lane]);
    }
  });
  return residual;
}

/// Whether a macroblock should be sent as plain samples. The estimate of its residual's `bits` can
/// be short by 12 for each block, and its header can take 180 more.
CUTWATER_PORTABLE bool needs_pcm(const PictureJob& job, int bits, int cost) {
  constexpr int pcm_bits = 3090;
  return bits > max_macroblock_bits - 12 * all_blocks - 180 || cost / pcm_bits > job.lambda;
}

/// Records the decision for a macroblock.
CUTWATER_PORTABLE void store_macroblock(const PictureJob& job, int index,
                                        const Macroblock& macroblock, const Motion& motion,
                                        const LaneBlocks& samples, const Levels* levels) {
  warp::each([&](int lane) {
    if (lane == 0) {
      job.macroblocks[index] = macroblock;
      job.motion[index] = motion;
    }
    if (lane < sample_blocks) job.unfiltered[index].blocks[lane] = samples[lane];
    if ((macroblock.coded >> lane & 1) != 0) job.details[index].levels[lane] = levels[lane];
  });
}

}  // namespace cutwater::h264
