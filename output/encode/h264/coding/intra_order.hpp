#pragma once

#include "output/encode/h264/coding/intra_prediction.hpp"

/// Which macroblocks the intra pass codes, and in what order. Each needs the reconstruction of its
/// neighbours to the left and above, so they form chains: a wavefront.
///
/// In a P picture, a macroblock that would make its chain too long stays inter, which bounds how
/// long the pass can take. Plain ones are quick to code, so their chains may be longer. That
/// matters to redacted video, in which each block of a cover changes with every frame.
namespace cutwater::h264 {

/// To be asked before the macroblock's turn.
CUTWATER_PORTABLE IntraTrial trial_of(const PictureJob& job, int x, int y) {
  return job.keyframe ? IntraTrial::detailed : job.macroblocks[job.index(x, y)].trial;
}

/// When a macroblock's turn ends, given when its neighbours' do. It is 0 if it gets none.
CUTWATER_PORTABLE int intra_step(const PictureJob& job, IntraTrial trial, int left, int top) {
  if (trial == IntraTrial::none) return 0;
  if (job.keyframe) return greater(left, top) + 1;
  const int step = greater(left, top) + (trial == IntraTrial::plain ? 1 : tuning::detailed_steps);
  return step > tuning::most_intra_steps ? 0 : step;
}

/// The corner is left out if it has a later turn, as it may where a chain was broken.
CUTWATER_PORTABLE Available intra_neighbours(const PictureJob& job, int x, int y) {
  const std::uint16_t* step = job.intra_steps + job.index(x, y);
  return {x > 0, y > 0, x > 0 && y > 0 && step[-job.columns - 1] < *step};
}

}  // namespace cutwater::h264
