#pragma once

#include "output/encode/h264/coding/intra_prediction.hpp"

/// Which macroblocks the intra pass codes, and in what order. Each needs its neighbours'
/// reconstruction, so they go one diagonal after another: a wavefront.
///
/// A keyframe has one wavefront. A P picture has one for each band of diagonals, all at the same
/// time, which bounds how long it can take. So nothing may depend on intra coding in another band.
namespace cutwater::h264 {

/// A macroblock depends only on those of earlier steps.
CUTWATER_PORTABLE int intra_step(const PictureJob& job, int x, int y) {
  return job.keyframe ? x + y : (x + y) % tuning::band_diagonals;
}

/// The top left neighbour of a band's second diagonal is in the band before.
CUTWATER_PORTABLE Available intra_neighbours(const PictureJob& job, int x, int y) {
  return {x > 0, y > 0, x > 0 && y > 0 && intra_step(job, x, y) != 1};
}

/// To be asked before any macroblock of the picture is coded as intra.
CUTWATER_PORTABLE bool takes_intra_pass(const PictureJob& job, int x, int y) {
  if (job.keyframe) return true;
  const auto asks = [&](int dx, int dy) {
    return x >= dx && y >= dy && job.macroblocks[job.index(x - dx, y - dy)].try_intra;
  };
  return asks(0, 0) && (intra_step(job, x, y) != 0 || !(asks(1, 0) || asks(0, 1) || asks(1, 1)));
}

}  // namespace cutwater::h264
