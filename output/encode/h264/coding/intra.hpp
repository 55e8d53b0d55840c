#pragma once

#include "output/encode/h264/coding/intra4x4.hpp"

/// Codes a macroblock from its own picture. Its `intra_neighbours` must be final.
namespace cutwater::h264 {

struct IntraScratch {
  IntraEdges borders[3];
  ResidualScratch residual;
  Intra4x4Scratch blocks;
};

struct WholeModes {
  int luma, chroma;
};

/// Chooses the Intra16x16 and chroma modes by SATD, and gives each lane its block's prediction.
CUTWATER_PORTABLE WholeModes choose_whole_modes(const PictureJob& job, Available available,
                                                const LaneBlocks& source,
                                                const IntraEdges (&borders)[3],
                                                LaneBlocks& prediction) {
  WholeModes best{};
  int luma_cost = 0x7fffffff;
  int chroma_cost = luma_cost;
  CUTWATER_UNROLL
  for (int mode = 0; mode < 4; ++mode) {
    if (!allows_whole(available, mode)) continue;
    LaneBlocks trial;
    const std::uint32_t both = warp::sum([&](int lane) {
      const BlockPlace place(lesser(lane, sample_blocks - 1));
      trial[lane] = predict_whole(borders[place.plane], available, place, mode);
      const std::uint32_t error = lesser(satd(source[lane], trial[lane]), 4095);
      return lane < sample_blocks ? error << (lane & 16) : 0;
    });
    const int luma = (both & 0xffff) + job.motion_lambda * unsigned_length(1 + mode);
    const int chroma = (both >> 16) + job.motion_lambda * unsigned_length(chroma_mode_number(mode));
    warp::each([&](int lane) {
      if (lane < luma_blocks ? luma < luma_cost : chroma < chroma_cost) {
        prediction[lane] = trial[lane];
      }
    });
    if (luma < luma_cost) best.luma = mode;
    if (chroma < chroma_cost) best.chroma = mode;
    luma_cost = lesser(luma_cost, luma);
    chroma_cost = lesser(chroma_cost, chroma);
  }
  return best;
}

/// In a P picture, the macroblock stays as it is unless intra coding costs less.
CUTWATER_PORTABLE void code_intra(const PictureJob& job, int x, int y, const LaneBlocks& source,
                                  IntraScratch& scratch) {
  const int index = job.index(x, y);
  const int inter_cost = job.keyframe ? 0x7fffffff : job.macroblocks[index].cost;
  const bool detailed = trial_of(job, x, y) == IntraTrial::detailed;
  const Available available = intra_neighbours(job, x, y);
  load_borders(job, x, y, available, scratch.borders);
  LaneBlocks samples;
  const WholeModes modes = choose_whole_modes(job, available, source, scratch.borders, samples);
  Residual residual = code_residual(job, true, source, samples, scratch.residual);
  Macroblock macroblock{.type = MacroblockType::intra16x16,
                        .luma_mode = static_cast<std::uint8_t>(modes.luma),
                        .chroma_mode = static_cast<std::uint8_t>(chroma_mode_number(modes.chroma))};

  // Either type takes about this much to name itself, its pattern and its QP.
  const int header_bits = (job.keyframe ? 6 : 12) + unsigned_length(macroblock.chroma_mode);
  const int shared_cost = residual.chroma.cost + job.lambda * header_bits;
  const int limit = lesser(residual.luma.cost, inter_cost - shared_cost);
  if (detailed && limit > tuning::least_cost_for_4x4 * job.lambda) {
    Intra4x4Scratch& blocks = scratch.blocks;
    const ResidualPart luma = code_intra4x4(job, x, y, source, scratch.borders[0], limit, blocks);
    if (luma.cost < limit) {
      macroblock.type = MacroblockType::intra4x4;
      residual.luma = luma;
      warp::each([&](int lane) {
        if (lane >= luma_blocks) return;
        const BlockPlace place(lane);
        CUTWATER_UNROLL
        for (int row = 0; row < 4; ++row) {
          samples[lane].rows[row] = load_word(blocks.at(place.x, place.y + row));
        }
        scratch.residual.levels[lane] = blocks.levels[lane];
        job.details[index].modes[lane] = blocks.modes[1 + (lane >> 2)][1 + (lane & 3)];
      });
    }
  }

  macroblock.coded = residual.luma.coded | residual.chroma.coded;
  macroblock.cost = residual.luma.cost + shared_cost;
  if (macroblock.cost >= inter_cost) return;
  if (needs_pcm(job, residual.luma.bits + residual.chroma.bits, macroblock.cost)) {
    macroblock = {.type = MacroblockType::pcm};
    samples = source;
  }
  store_macroblock(job, index, macroblock, Motion::all(PackedVector::none()), samples,
                   scratch.residual.levels);
}

}  // namespace cutwater::h264
