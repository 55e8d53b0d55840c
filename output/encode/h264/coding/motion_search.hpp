#pragma once

#include "output/encode/h264/coding/vector_search.hpp"

/// Finds each macroblock's vectors. A vector's bits depend on its neighbours', which are being
/// found at the same time. So there are two rounds, each of which reads the round before.
namespace cutwater::h264 {

/// The index of the macroblock to the left, right, top or bottom, for `side` from 0 to 3.
constexpr int beside(const PictureJob& job, int x, int y, int side) {
  const int step = 2 * (side & 1) - 1;
  return side < 2 ? job.index(clamp(x + step, 0, job.columns - 1), y)
                  : job.index(x, clamp(y + step, 0, job.rows - 1));
}

constexpr auto one_of(MotionVector a, MotionVector b, MotionVector c, MotionVector d) {
  return [=](int i, SearchState) { return i < 2 ? (i == 0 ? a : b) : (i == 2 ? c : d); };
}

/// The first round, which starts from the last picture's vectors.
CUTWATER_PORTABLE FirstChoice choose_vector(const PictureJob& job, int x, int y) {
  const auto earlier = [&](int side, SearchState = {}) -> MotionVector {
    return job.motion[beside(job, x, y, side)].at(side % 2 == 0 ? 3 : 0);
  };
  const MotionVector last = job.motion[job.index(x, y)].at(0);
  const VectorPrediction prediction = predict_vector(job, job.motion, x, y);
  VectorSearch search(job, x, y, prediction);
  if (search.source_is_flat()) return {};
  search.try_four<whole_samples>(one_of({}, prediction.predicted, last, earlier(3)));
  if (search.best() == PackedVector{} && search.cost() < tuning::still_error * job.motion_lambda) {
    return {};
  }

  search.try_four<whole_samples>(earlier);
  search.descend<whole_samples>(4, 8);
  if (search.cost() > tuning::wide_search_error * job.motion_lambda) {
    const MotionVector centre = search.best();
    CUTWATER_KEEP_LOOP
    for (int ring = 0; ring < 6; ++ring) {
      const int reach = 12 << ring / 2;
      search.try_four<whole_samples>(
          [=](int i, SearchState) { return around(centre, {reach, ring % 2 * reach}, i); });
    }
    search.descend<whole_samples>(4, 8);
  }

  search.forget_cost();
  search.try_four<quarter_samples>(one_of({}, prediction.predicted, search.best(), last));
  if (search.cost() >= tuning::good_error * job.motion_lambda) {
    search.descend<quarter_samples>(2, 1);
    search.descend<quarter_samples>(1, 2);
  }
  return {search.best(), search.cost()};
}

CUTWATER_PORTABLE void search_motion(const PictureJob& job, int x, int y) {
  const FirstChoice choice = choose_vector(job, x, y);
  warp::once([&] { job.searched[job.index(x, y)] = choice; });
}

/// Gives each quadrant a vector of its own. If that helps, it sees whether halves can share theirs.
CUTWATER_PORTABLE Motion choose_partitions(const PictureJob& job, int x, int y,
                                           VectorSearch& search) {
  const PackedVector whole = search.best();
  const int whole_cost = search.cost();
  Motion best = Motion::all(whole);
  int least = whole_cost;
  const auto keep_if_better = [&](Partitions partitions) {
    const int bits = type_length(partitions) + tuning::split_bits;
    const int cost = search.cost() + job.motion_lambda * bits;
    if (cost >= least) return;
    least = cost;
    best = search.motion();
  };
  // The last picture's vector, the whole macroblock's, and those of the two nearest neighbours.
  const auto nearby = [&](int i, SearchState state) -> MotionVector {
    if (i == 0) return job.motion[job.index(x, y)].at(state.quadrant);
    if (i == 1) return whole;
    const int side = i == 2 ? state.quadrant & 1 : 2 + (state.quadrant >> 1);
    return job.searched[beside(job, x, y, side)].vector;
  };

  search.split(Partitions::quadrants);
  search.try_four<whole_samples>(nearby);
  search.descend<whole_samples>(4, 3);
  search.forget_cost();
  search.try_four<quarter_samples>(
      [&](int i, SearchState state) { return i == 0 ? state.best : nearby(i, state); });
  search.descend<quarter_samples>(1, 2);
  if (search.cost() > whole_cost) return best;
  keep_if_better(Partitions::quadrants);

  const Motion quadrants = search.motion();
  CUTWATER_KEEP_LOOP
  for (int type = 1; type <= 2; ++type) {
    const auto halves = static_cast<Partitions>(type);
    search.split(halves);
    search.try_four<quarter_samples>([&](int i, SearchState state) -> MotionVector {
      if (i >= 2) return i == 2 ? whole : state.predicted;
      const int bits = partition_bits(halves);
      return quadrants.pick((state.quadrant & bits) | (i == 0 ? 0 : 3 ^ bits));
    });
    keep_if_better(halves);
  }
  return best;
}

/// The second round, in which a macroblock may take over a neighbour's vector or a cheaper one, or
/// be partitioned.
CUTWATER_PORTABLE void refine_motion(const PictureJob& job, int x, int y) {
  const auto neighbour = [&](int side, SearchState = {}) -> MotionVector {
    return job.searched[beside(job, x, y, side)].vector;
  };
  const FirstChoice first = job.searched[job.index(x, y)];
  const MotionVector own = first.vector;
  const bool may_split = first.cost > tuning::split_error * job.motion_lambda;
  const bool differs = warp::ballot([&](int lane) { return neighbour(lane & 3) != own; }) != 0;
  Motion motion = Motion::all(first.vector);
  if (differs || may_split) {
    const VectorPrediction prediction = predict_vector(job, job.searched, x, y);
    VectorSearch search(job, x, y, prediction);
    search.try_four<quarter_samples>(one_of(own, prediction.predicted, {}, own));
    if (differs) search.try_four<quarter_samples>(neighbour);
    const MotionVector best = search.best();
    if (best != own && best != prediction.skip) search.descend<quarter_samples>(1, 1);
    motion = may_split ? choose_partitions(job, x, y, search) : Motion::all(search.best());
  }
  warp::once([&] { job.refined[job.index(x, y)] = motion; });
}

}  // namespace cutwater::h264
