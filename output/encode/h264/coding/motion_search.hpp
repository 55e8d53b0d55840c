#pragma once

#include "output/encode/h264/coding/inter_prediction.hpp"

/// Finds a vector for each macroblock. A vector's bits depend on its neighbours', which are being
/// found at the same time. So there are two rounds, each of which reads the round before.
namespace cutwater::h264 {

/// Vectors of whole samples are judged by SAD, and those of quarter samples by SATD.
enum Precision { whole_samples, quarter_samples };

/// Tries four vectors at a time. Each gets 8 lanes, and each of those 8x4 samples.
class MotionSearch {
 public:
  CUTWATER_PORTABLE MotionSearch(const PictureJob& job, int x, int y, VectorPrediction prediction)
      : job_(job), x_(16 * x), y_(16 * y), range_(job, x, y), prediction_(prediction) {
    warp::each([&](int lane) {
      source_[lane] = {{source_block(job.source[0], left_of(lane), top_of(lane)),
                        source_block(job.source[0], left_of(lane) + 4, top_of(lane))}};
    });
  }

  CUTWATER_PORTABLE MotionVector best() const { return best_; }
  CUTWATER_PORTABLE int cost() const { return cost_; }
  CUTWATER_PORTABLE void forget_cost() { cost_ = no_cost; }

  /// Tries `candidate(i)` for `i` from 0 to 3. Returns whether one is the new best.
  template <Precision precision, class F>
  CUTWATER_PORTABLE bool try_four(F candidate) {
    warp::PerLane<MotionVector> vectors;
    warp::PerLane<int> errors;
    warp::each([&](int lane) {
      const MotionVector wish = candidate(lane >> 3);
      vectors[lane] = precision == quarter_samples
                          ? range_.nearest(wish.x, wish.y)
                          : range_.nearest((wish.x + 2) & ~3, (wish.y + 2) & ~3);
      errors[lane] = error<precision>(lane, vectors[lane]);
    });
    warp::sum_eights(errors);
    const int winner = warp::least([&](int lane) {
      const int bits = vectors[lane] == prediction_.skip
                           ? 0
                           : prediction_.bits(vectors[lane]) + tuning::unskipped_bits;
      return (errors[lane] + job_.motion_lambda * bits) * warp::size + lane;
    });
    if (winner >> 5 >= cost_) return false;
    cost_ = winner >> 5;
    best_ = {warp::from_lane(winner & 31, [&](int lane) { return vectors[lane].x; }),
             warp::from_lane(winner & 31, [&](int lane) { return vectors[lane].y; })};
    return true;
  }

  /// Tries the points that `arm` reaches from `centre` as it turns by right angles.
  template <Precision precision>
  CUTWATER_PORTABLE bool try_around(MotionVector centre, MotionVector arm) {
    return try_four<precision>([=](int i) {
      const MotionVector turned = i < 2 ? arm : MotionVector{-arm.y, arm.x};
      const int sign = 1 - 2 * (i & 1);
      return MotionVector{centre.x + sign * turned.x, centre.y + sign * turned.y};
    });
  }

  /// Moves to the best of the four nearest points until none is better.
  template <Precision precision>
  CUTWATER_PORTABLE void descend(int step, int most_moves) {
    CUTWATER_KEEP_LOOP
    for (int move = 0; move < most_moves; ++move) {
      if (!try_around<precision>(best_, {step, 0})) return;
    }
  }

 private:
  static constexpr int no_cost = 1 << 25;

  CUTWATER_PORTABLE int left_of(int lane) const { return x_ + 8 * (lane & 1); }
  CUTWATER_PORTABLE int top_of(int lane) const { return y_ + 2 * (lane & 6); }

  template <Precision precision>
  CUTWATER_PORTABLE int error(int lane, MotionVector vector) const {
    const Blocks<2>& source = source_[lane];
    if constexpr (precision == whole_samples) {
      const auto moved = whole_luma<2>(job_.reference, left_of(lane), top_of(lane), vector);
      return sad(source.at[0], moved.at[0]) + sad(source.at[1], moved.at[1]);
    } else {
      const auto moved = predict_luma<2>(job_.reference, left_of(lane), top_of(lane), vector);
      return satd(source.at[0], moved.at[0]) + satd(source.at[1], moved.at[1]);
    }
  }

  const PictureJob& job_;
  int x_, y_;
  VectorRange range_;
  VectorPrediction prediction_;
  warp::PerLane<Blocks<2>> source_;
  MotionVector best_{};
  int cost_ = no_cost;
};

/// The index of the macroblock to the left, right, top or bottom, for `side` from 0 to 3.
constexpr int beside(const PictureJob& job, int x, int y, int side) {
  const int step = 2 * (side & 1) - 1;
  return side < 2 ? job.index(clamp(x + step, 0, job.columns - 1), y)
                  : job.index(x, clamp(y + step, 0, job.rows - 1));
}

constexpr auto one_of(MotionVector a, MotionVector b, MotionVector c, MotionVector d) {
  return [=](int i) { return i < 2 ? (i == 0 ? a : b) : (i == 2 ? c : d); };
}

/// The first round, which starts from the last picture's vectors.
CUTWATER_PORTABLE void search_motion(const PictureJob& job, int x, int y) {
  const auto earlier = [&](int index) -> MotionVector { return job.macroblocks[index].vector; };
  const MotionVector last = earlier(job.index(x, y));
  const VectorPrediction prediction = predict_vector(job, job.macroblocks, x, y);
  MotionSearch search(job, x, y, prediction);
  search.try_four<whole_samples>(
      one_of({}, prediction.predicted, last, earlier(beside(job, x, y, 3))));

  const bool still =
      search.best() == MotionVector{} && search.cost() < tuning::still_error * job.motion_lambda;
  if (!still) {
    search.try_four<whole_samples>([&](int side) { return earlier(beside(job, x, y, side)); });
    search.descend<whole_samples>(4, 8);
    if (search.cost() > tuning::wide_search_error * job.motion_lambda) {
      const MotionVector centre = search.best();
      CUTWATER_KEEP_LOOP
      for (int i = 0; i < 6; ++i) {
        const int reach = 12 << i / 2;
        search.try_around<whole_samples>(centre, {reach, i % 2 * reach});
      }
      search.descend<whole_samples>(4, 8);
    }

    search.forget_cost();
    search.try_four<quarter_samples>(one_of({}, prediction.predicted, search.best(), last));
    if (search.cost() >= tuning::good_error * job.motion_lambda) {
      search.descend<quarter_samples>(2, 1);
      search.descend<quarter_samples>(1, 2);
    }
  }
  warp::once([&] { job.searched[job.index(x, y)] = search.best(); });
}

/// The second round, in which a macroblock may take over a neighbour's vector or a cheaper one.
CUTWATER_PORTABLE void refine_motion(const PictureJob& job, int x, int y) {
  const auto neighbour = [&](int side) -> MotionVector {
    return job.searched[beside(job, x, y, side)];
  };
  const MotionVector own = job.searched[job.index(x, y)];
  MotionVector best = own;
  if (warp::ballot([&](int lane) { return neighbour(lane & 3) != own; }) != 0) {
    const VectorPrediction prediction = predict_vector(job, job.searched, x, y);
    MotionSearch search(job, x, y, prediction);
    search.try_four<quarter_samples>(one_of(own, prediction.predicted, {}, own));
    search.try_four<quarter_samples>(neighbour);
    if (search.best() != own && search.best() != prediction.skip)
      search.descend<quarter_samples>(1, 1);
    best = search.best();
  }
  warp::once([&] { job.refined[job.index(x, y)] = best; });
}

}  // namespace cutwater::h264
