#pragma once

#include "output/encode/h264/coding/inter_prediction.hpp"

/// Compares candidate vectors by their error and their bits.
namespace cutwater::h264 {

/// Vectors of whole samples are judged by SAD, and those of quarter samples by SATD.
enum Precision { whole_samples, quarter_samples };

/// The points that `arm` reaches from `centre` as it turns by right angles, for `i` from 0 to 3.
constexpr MotionVector around(MotionVector centre, MotionVector arm, int i) {
  const MotionVector turned = i < 2 ? arm : MotionVector{-arm.y, arm.x};
  const int sign = 1 - 2 * (i & 1);
  return {centre.x + sign * turned.x, centre.y + sign * turned.y};
}

/// What is known of a partition when its next candidates are chosen.
struct SearchState {
  int quadrant;  ///< One of those that it holds.
  MotionVector best, predicted;
};

/// Tries four vectors at a time for each partition of a macroblock. Each try gets 8 lanes, and each
/// of those 8x4 samples. A lane keeps the best vector of the partition in which its samples lie.
class VectorSearch {
 public:
  /// It starts with the whole macroblock.
  CUTWATER_PORTABLE VectorSearch(const PictureJob& job, int x, int y, VectorPrediction prediction)
      : job_(job), x_(x), y_(y), range_(job, x, y), skip_(PackedVector::of(prediction.skip)) {
    warp::each([&](int lane) {
      source_[lane] = {{source_block(job.source[0], left_of(lane), top_of(lane)),
                        source_block(job.source[0], left_of(lane) + 4, top_of(lane))}};
      predicted_[lane] = prediction.predicted;
      best_[lane] = {};
    });
    forget_cost();
  }

  /// Goes on with other partitions, whose vectors are predicted from the first round's.
  CUTWATER_PORTABLE void split(Partitions partitions) {
    partitions_ = partitions;
    warp::each([&](int lane) {
      predicted_[lane] =
          predict_partition(job_, job_.searched, x_, y_, partitions, quadrant_of(lane));
    });
    forget_cost();
  }

  CUTWATER_PORTABLE void forget_cost() {
    warp::each([&](int lane) { costs_[lane] = no_cost; });
  }

  CUTWATER_PORTABLE PackedVector best(int quadrant = 0) const {
    return {warp::from_lane(lane_of(quadrant), [&](int lane) { return best_[lane].word; })};
  }
  CUTWATER_PORTABLE Motion motion() const { return {{best(0), best(1), best(2), best(3)}}; }

  CUTWATER_PORTABLE bool source_is_flat() const {
    const auto first = [&](int lane) { return sample(source_[lane].at[0].rows[0], 0); };
    const Block flat = flat_block(repeated(warp::from_lane(0, first)));
    return warp::ballot([&](int lane) {
             return sad(source_[lane].at[0], flat) + sad(source_[lane].at[1], flat) != 0;
           }) == 0;
  }

  /// Of all partitions together.
  CUTWATER_PORTABLE int cost() const {
    return static_cast<int>(warp::sum([&](int lane) {
      const int quadrant = quadrant_of(lane);
      return lane == lane_of(quadrant) && starts_partition(partitions_, quadrant) ? costs_[lane]
                                                                                  : 0;
    }));
  }

  /// Tries `candidate(i, state)` for `i` from 0 to 3. Returns whether one is a new best.
  template <Precision precision, class F>
  CUTWATER_PORTABLE bool try_four(F candidate) {
    warp::PerLane<int> vectors, keys;
    warp::each([&](int lane) {
      const MotionVector wish =
          candidate(lane >> 3, SearchState{quadrant_of(lane), best_[lane], predicted_[lane]});
      const MotionVector vector = precision == quarter_samples
                                      ? range_.nearest(wish.x, wish.y)
                                      : range_.nearest((wish.x + 2) & ~3, (wish.y + 2) & ~3);
      vectors[lane] = PackedVector::of(vector).word;
      keys[lane] = error<precision>(lane, vector);
    });
    warp::join_across(7 & ~lane_of(partition_bits(partitions_)), keys,
                      [](int a, int b) { return a + b; });
    warp::each([&](int lane) {
      keys[lane] =
          (keys[lane] + job_.motion_lambda * bits(lane, {vectors[lane]})) * warp::size + lane;
    });
    warp::join_across(24, keys, lesser);
    warp::shuffle(vectors, [&](int lane) { return keys[lane] & 31; });
    const auto is_better = [&](int lane) { return keys[lane] >> 5 < costs_[lane]; };
    if (warp::ballot(is_better) == 0) return false;
    warp::each([&](int lane) {
      if (!is_better(lane)) return;
      costs_[lane] = keys[lane] >> 5;
      best_[lane] = {vectors[lane]};
    });
    return true;
  }

  /// Moves to the best of the four nearest points until none is better.
  template <Precision precision>
  CUTWATER_PORTABLE void descend(int step, int most_moves) {
    const auto nearest = [=](int i, SearchState state) { return around(state.best, {step, 0}, i); };
    CUTWATER_KEEP_LOOP
    for (int move = 0; move < most_moves; ++move) {
      if (!try_four<precision>(nearest)) return;
    }
  }

 private:
  static constexpr int no_cost = 1 << 25;

  static constexpr int quadrant_of(int lane) { return (lane & 1) | (lane >> 1 & 2); }
  static constexpr int lane_of(int quadrant) { return (quadrant & 1) | (quadrant & 2) << 1; }
  CUTWATER_PORTABLE int left_of(int lane) const { return 16 * x_ + 8 * (lane & 1); }
  CUTWATER_PORTABLE int top_of(int lane) const { return 16 * y_ + 2 * (lane & 6); }

  CUTWATER_PORTABLE int bits(int lane, PackedVector vector) const {
    const int length = vector_length(vector, predicted_[lane]);
    if (partitions_ != Partitions::whole) return length;
    return vector == skip_ ? 0 : length + tuning::unskipped_bits;
  }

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
  PackedVector skip_;
  Partitions partitions_ = Partitions::whole;
  warp::PerLane<Blocks<2>> source_;
  warp::PerLane<MotionVector> predicted_;
  warp::PerLane<PackedVector> best_;
  warp::PerLane<int> costs_;
};

}  // namespace cutwater::h264
