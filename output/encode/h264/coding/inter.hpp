#pragma once

#include "output/encode/h264/coding/inter_prediction.hpp"
#include "output/encode/h264/coding/residual.hpp"

/// Codes each macroblock of a P picture from the reference. None depends on another's outcome.
namespace cutwater::h264 {

/// A guess at the SATD that Intra4x4 would leave, from the source's own neighbouring samples.
CUTWATER_PORTABLE int guess_intra_error(const PictureJob& job, int x, int y,
                                        const LaneBlocks& source) {
  return warp::sum([&](int lane) {
    if (lane >= luma_blocks) return 0;
    const BlockPlace place(lane);
    const int left_x = 16 * x + place.x;
    const int top_y = 16 * y + place.y;
    const SampleWord top = source_block(job.source[0], left_x, greater(top_y - 4, 0)).rows[3];
    Block from_left = source_block(job.source[0], greater(left_x - 4, 0), top_y);
    int sum = dot(top, repeated(1), 4);
    CUTWATER_UNROLL
    for (SampleWord& row : from_left.rows) {
      sum += sample(row, 3);
      row = repeated(sample(row, 3));
    }
    const Block& block = source[lane];
    return lesser(satd(block, flat_block(repeated(sum >> 3))),
                  lesser(satd(block, flat_block(top)), satd(block, from_left)));
  });
}

/// Chooses between the vector that was found, with a residual, and the likely vector of a skipped
/// macroblock. Whether it really can be skipped shows only when all vectors are final.
CUTWATER_PORTABLE void code_inter(const PictureJob& job, int x, int y, ResidualScratch& scratch) {
  const int index = job.index(x, y);
  const VectorPrediction prediction = predict_vector(job, job.refined, x, y);
  const MotionVector vector = job.refined[index];
  LaneBlocks source;
  load_source(job, x, y, source);

  const bool can_skip = VectorRange(job, x, y).holds(prediction.skip);
  Macroblock skipped{.vector = can_skip ? prediction.skip : vector};
  LaneBlocks skipped_samples;
  predict_inter(job, x, y, skipped.vector, skipped_samples);
  skipped.cost = distortion_scale * warp::sum([&](int lane) {
                   return lane < sample_blocks ? ssd(source[lane], skipped_samples[lane]) : 0;
                 });
  if (skipped.cost <= tuning::sure_skip_error * job.lambda) {
    store_macroblock(job, index, skipped, skipped_samples, scratch.levels);
    return;
  }

  LaneBlocks samples = skipped_samples;
  if (vector != skipped.vector) predict_inter(job, x, y, vector, samples);
  const LaneBlocks predicted = samples;
  const Residual residual = code_residual(job, false, source, samples, scratch);
  Macroblock coded{.vector = vector, .coded = residual.luma.coded | residual.chroma.coded};
  // The type and the skip run take a bit each, and so does the QP if there are levels.
  const int header_bits = 2 + prediction.bits(vector) + (coded.coded != 0) +
                          unsigned_length(pattern_number(false, block_pattern(coded.coded)));
  coded.cost = residual.luma.cost + residual.chroma.cost + job.lambda * header_bits;
  if (skipped.cost <= coded.cost) {
    coded = skipped;
    samples = skipped_samples;
  }

  if (needs_pcm(job, residual.luma.bits + residual.chroma.bits, coded.cost)) {
    coded = {.type = MacroblockType::pcm};
    samples = source;
  } else if (coded.cost > tuning::least_cost_for_intra * job.lambda &&
             (coded.coded & luma_set) != 0) {
    const int error = warp::sum(
        [&](int lane) { return lane < luma_blocks ? satd(source[lane], predicted[lane]) : 0; });
    const int guess =
        guess_intra_error(job, x, y, source) + tuning::intra_mode_bits * job.motion_lambda;
    coded.try_intra = guess < error + job.motion_lambda * prediction.bits(vector);
  }
  store_macroblock(job, index, coded, samples, scratch.levels);
}

}  // namespace cutwater::h264
