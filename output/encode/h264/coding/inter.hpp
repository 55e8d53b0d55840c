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

/// Whether most of a prediction's luma is wrong in the same direction.
CUTWATER_PORTABLE bool is_offset(const LaneBlocks& source, const LaneBlocks& predicted) {
  const auto offset = static_cast<int>(warp::sum([&](int lane) {
    return lane < luma_blocks ? sum_of_differences(source[lane], predicted[lane]) : 0;
  }));
  const auto error = static_cast<int>(warp::sum(
      [&](int lane) { return lane < luma_blocks ? sad(source[lane], predicted[lane]) : 0; }));
  return 2 * std::abs(offset) > error;
}

/// A residual that was not worth coding block by block may be a change of brightness, which
/// Intra16x16 codes once for all.
CUTWATER_PORTABLE IntraTrial choose_trial(const PictureJob& job, int x, int y,
                                          const LaneBlocks& source, const LaneBlocks& predicted,
                                          int motion_bits, bool has_residual) {
  if (!has_residual && !is_offset(source, predicted)) return IntraTrial::none;
  const int error = warp::sum(
      [&](int lane) { return lane < luma_blocks ? satd(source[lane], predicted[lane]) : 0; });
  const int guess = guess_intra_error(job, x, y, source);
  if (guess + job.motion_lambda * (tuning::intra_mode_bits - motion_bits) >= error) {
    return IntraTrial::none;
  }
  const bool plain = !has_residual || guess < tuning::plain_error * job.motion_lambda;
  return plain ? IntraTrial::plain : IntraTrial::detailed;
}

/// What the vectors that the search has chosen would take, with the partitions' type.
CUTWATER_PORTABLE int motion_length(const PictureJob& job, int x, int y, const Motion& motion,
                                    MotionVector predicted) {
  const Partitions partitions = motion.partitions();
  if (partitions == Partitions::whole) return 1 + vector_length(motion.at(0), predicted);
  return type_length(partitions) + static_cast<int>(warp::sum([&](int lane) {
           if (!starts_partition(partitions, lane)) return 0;
           return vector_length(job.refined[job.index(x, y)].at(lane),
                                predict_partition(job, job.refined, x, y, partitions, lane));
         }));
}

/// Chooses between the vectors that were found, with a residual, and the likely vector of a skipped
/// macroblock. Whether it really can be skipped shows only when all vectors are final.
CUTWATER_PORTABLE void code_inter(const PictureJob& job, int x, int y, ResidualScratch& scratch) {
  const int index = job.index(x, y);
  const VectorPrediction prediction = predict_vector(job, job.refined, x, y);
  const Motion& found = job.refined[index];
  LaneBlocks source;
  load_source(job, x, y, source);

  const bool can_skip = VectorRange(job, x, y).holds(prediction.skip);
  const PackedVector skip = can_skip ? PackedVector::of(prediction.skip) : found.at(0);
  Macroblock skipped{};
  LaneBlocks skipped_samples;
  predict_inter(job, x, y, [&](int) { return skip; }, skipped_samples);
  skipped.cost = distortion_scale * warp::sum([&](int lane) {
                   return lane < sample_blocks ? ssd(source[lane], skipped_samples[lane]) : 0;
                 });
  if (skipped.cost <= tuning::sure_skip_error * job.lambda) {
    store_macroblock(job, index, skipped, Motion::all(skip), skipped_samples, scratch.levels);
    return;
  }

  LaneBlocks samples = skipped_samples;
  if (!found.is_all(skip)) {
    predict_inter(job, x, y, [&](int quadrant) { return found.at(quadrant); }, samples);
  }
  const int motion_bits = motion_length(job, x, y, found, prediction.predicted);
  const LaneBlocks predicted = samples;
  const Residual residual = code_residual(job, false, source, samples, scratch);
  Macroblock coded{.coded = residual.luma.coded | residual.chroma.coded};
  // The skip run takes a bit, and so does the QP if there are levels.
  const int header_bits = 1 + motion_bits + (coded.coded != 0) +
                          unsigned_length(pattern_number(false, block_pattern(coded.coded)));
  coded.cost = residual.luma.cost + residual.chroma.cost + job.lambda * header_bits;
  Motion motion = found;
  if (skipped.cost <= coded.cost) {
    coded = skipped;
    motion = Motion::all(skip);
    samples = skipped_samples;
  }

  if (needs_pcm(job, residual.luma.bits + residual.chroma.bits, coded.cost)) {
    coded = {.type = MacroblockType::pcm};
    motion = Motion::all(PackedVector::none());
    samples = source;
  } else if (coded.cost > tuning::least_cost_for_intra * job.lambda) {
    coded.trial =
        choose_trial(job, x, y, source, predicted, motion_bits, (coded.coded & luma_set) != 0);
  }
  store_macroblock(job, index, coded, motion, samples, scratch.levels);
}

}  // namespace cutwater::h264
