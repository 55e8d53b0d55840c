#pragma once

#include "stages/segment/motion/state.hpp"

/// How the motion model learns from a frame, once the cut has labelled it.
namespace cutwater::motion {

/// What the full-resolution background does within one cell.
enum class ImageUpdate : std::uint8_t {
  keep,
  blend,  ///< Follows the picture at the means' rate.
  copy,   ///< Takes the picture.
  flat,   ///< Takes the cell's mean, since something hides the background.
};

/// By counting rather than sorting, which keeps the array in a GPU's registers.
template <int N>
CUTWATER_PORTABLE int median(const std::uint8_t (&values)[N]) {
  int result = 255;
  for (const int candidate : values) {
    int not_above = 0;
    for (const int value : values) not_above += value <= candidate ? 1 : 0;
    if (not_above > N / 2) result = smaller(result, candidate);
  }
  return result;
}

template <int N>
CUTWATER_PORTABLE int median_deviation(const std::uint8_t (&values)[N], int centre) {
  std::uint8_t deviations[N];
  for (int i = 0; i < N; ++i)
    deviations[i] = static_cast<std::uint8_t>(magnitude(values[i] - centre));
  return median(deviations);
}

/// Updates each cell's statistics. A call writes only its own cell, and reads no other's state.
struct Learn {
  Grid<CellColor> now;
  Grid<Residuals> residuals;
  Plane mask;
  int shift;
  Cells cells;
  Grid<WarmupSamples> warmup;
  Grid<Votes> votes, last_votes;
  const Scene* scene;
  int absorb_ms;  ///< Too large to be reached, for `never`.
  Grid<ImageUpdate> updates;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    if (!scene->warm()) {
      updates.at(x, y) = warm_up(x, y);
    } else {
      updates.at(x, y) = scene->elapsed_ms == 0 ? ImageUpdate::keep : learn(x, y);
    }
  }

  /// Takes the median of the warm-up's samples, which leaves out whatever passes by.
  CUTWATER_PORTABLE ImageUpdate warm_up(int x, int y) const {
    if (scene->new_samples == 0) return ImageUpdate::keep;
    bool& skips_warmup = cells.candidate.at(x, y).skips_warmup;
    const bool keeps_mean = skips_warmup;
    skips_warmup = keeps_mean && scene->samples < WarmupSamples::count;
    // A seeded cell has its mean, but has yet to measure its spread.
    if (keeps_mean && !scene->seeded) return ImageUpdate::keep;
    const CellColor color = now.at(x, y);
    WarmupSamples& stored = warmup.at(x, y);
    for (int i = scene->samples - scene->new_samples; i < scene->samples; ++i) {
      stored.y[i] = color.y;
      stored.cb[i] = color.cb;
      stored.cr[i] = color.cr;
    }
    if (scene->samples < WarmupSamples::count) {
      if (keeps_mean) return ImageUpdate::keep;
      if (scene->samples == scene->new_samples) start(x, y, color, 0, 0, {.color = color});
      return ImageUpdate::copy;
    }

    const WarmupSamples samples = stored;
    const CellColor usual{static_cast<std::uint8_t>(median(samples.y)),
                          static_cast<std::uint8_t>(median(samples.cb)),
                          static_cast<std::uint8_t>(median(samples.cr))};
    const int luma = median_deviation(samples.y, usual.y) * level_one;
    const int chroma =
        (median_deviation(samples.cb, usual.cb) + median_deviation(samples.cr, usual.cr)) *
        level_one;
    if (keeps_mean) {
      cells.spread.at(x, y) = first_spread(luma, chroma);
      return ImageUpdate::keep;
    }
    const bool hidden = distance(color, usual) > luma_floor;
    start(x, y, usual, luma, chroma, {.color = color, .lacks_detail = hidden});
    return hidden ? ImageUpdate::flat : ImageUpdate::copy;
  }

  /// Gives a cell a new background, from which its `luma` and `chroma` usually deviate so much.
  CUTWATER_PORTABLE void start(int x, int y, CellColor usual, int luma, int chroma,
                               Candidate candidate) const {
    cells.mean.at(x, y) = Mean::of(usual);
    cells.spread.at(x, y) = first_spread(luma, chroma);
    cells.candidate.at(x, y) = candidate;
  }

  static constexpr Spread first_spread(int luma, int chroma) {
    return {saturated(luma + level_one), saturated(chroma + level_one / 2),
            saturated(luma / 2 + level_one), 0};
  }

  CUTWATER_PORTABLE bool foreground(int x, int y) const {
    const int centre = (1 << shift) / 2;
    return mask.clamped(x * (1 << shift) + centre, y * (1 << shift) + centre) != 0;
  }

  /// An object's fringe is often outside the mask, and must not be learned either.
  CUTWATER_PORTABLE bool beside_foreground(int x, int y) const {
    return foreground(x - 2, y) || foreground(x + 2, y) || foreground(x, y - 2) ||
           foreground(x, y + 2);
  }

  CUTWATER_PORTABLE ImageUpdate learn(int x, int y) const {
    const CellColor color = now.at(x, y);
    Mean mean = cells.mean.at(x, y);
    Spread spread = cells.spread.at(x, y);
    Candidate candidate = cells.candidate.at(x, y);
    const CellColor usual = mean.color(scene->gain);
    const int tolerance = luma_floor + whole_levels(2 * spread.luma);
    const bool clear_view = distance(color, usual) <= tolerance;
    const bool present = foreground(x, y);
    count_flicker(candidate, spread, color, tolerance, present);
    keep_times(candidate, color, tolerance, present);

    ImageUpdate result = ImageUpdate::keep;
    if (candidate.still_ms >= absorb_ms ||
        ((present || !clear_view) && is_ghost(x, y, mean, candidate))) {
      mean = Mean::of(color);
      candidate = {.color = color};
      result = ImageUpdate::copy;
    } else if (present || beside_foreground(x, y)) {
      if (present) vote(x, y, color, usual, candidate.steady_ms >= ghost_min_ms);
      // What is hidden follows the exposure, as the visible background does by learning.
      mean.y += portion(mean.lit(scene->gain) - mean.y, scene->mean_rate);
    } else {
      result = candidate.lacks_detail && clear_view ? ImageUpdate::copy : ImageUpdate::blend;
      candidate.lacks_detail = candidate.lacks_detail && !clear_view;
      learn_background(mean, spread, color, residuals.at(x, y));
    }
    cells.mean.at(x, y) = mean;
    cells.spread.at(x, y) = spread;
    cells.candidate.at(x, y) = candidate;
    return result;
  }

  /// Scores a flicker that has just ended, even one that the mask no longer shows.
  CUTWATER_PORTABLE void count_flicker(Candidate& candidate, Spread& spread, CellColor color,
                                       int tolerance, bool present) const {
    const bool same_luma = magnitude(candidate.color.y - candidate.flicker_luma) <= tolerance;
    const bool suppressed = spread.flicker_score > flicker_threshold && same_luma &&
                            magnitude(color.y - candidate.color.y) > tolerance;
    int flicker_score =
        spread.flicker_score - portion(spread.flicker_score, scene->spread_rate) - 1;
    if (!present && (candidate.present ? candidate.run_ms <= flicker_ms : suppressed)) {
      flicker_score = same_luma ? flicker_score + flicker_step : flicker_score / 2;
      candidate.flicker_luma = candidate.color.y;
    }
    spread.flicker_score = saturated(flicker_score);
  }

  CUTWATER_PORTABLE void keep_times(Candidate& candidate, CellColor color, int tolerance,
                                    bool present) const {
    const int elapsed_ms = scene->elapsed_ms;
    const bool still =
        present == candidate.present && distance(color, candidate.color) <= tolerance;
    if (!still) candidate.color = color;
    candidate.steady_ms = still ? saturated(candidate.steady_ms + elapsed_ms) : 0;
    // Someone who passes in front of a parked car only sets its time back a little.
    const int stay_ms = present && still ? elapsed_ms : -4 * elapsed_ms;
    candidate.still_ms = clamp(candidate.still_ms + stay_ms, 0, 1 << 30);
    candidate.run_ms = present ? saturated(candidate.run_ms + elapsed_ms) : 0;
    candidate.present = present;
  }

  CUTWATER_PORTABLE void learn_background(Mean& mean, Spread& spread, CellColor color,
                                          Residuals residual) const {
    const auto follow = [&](std::uint16_t& value, int sample) {
      value += portion(sample * level_one - value, scene->mean_rate);
    };
    follow(mean.y, color.y);
    follow(mean.cb, color.cb);
    follow(mean.cr, color.cr);
    mean.seen_ms = saturated(mean.seen_ms + scene->elapsed_ms);

    // Clipped, so that an object which the cut has missed cannot make the cell insensitive.
    const auto widen = [&](std::uint16_t& value, int sample, int floor) {
      const int target = smaller(16 * sample, smaller(2 * value + floor * level_one, 0xffff));
      value += portion(target - value, scene->spread_rate);
    };
    widen(spread.luma, residual.luma, luma_floor);
    widen(spread.chroma, residual.chroma, chroma_floor);
    widen(spread.texture, residual.texture, texture_floor);
  }

  /// Votes at the mask's border. An edge in the picture means an object, and an edge that only the
  /// learned background has means a ghost.
  CUTWATER_PORTABLE void vote(int x, int y, CellColor seen, CellColor usual, bool steady) const {
    Votes cast{};
    CUTWATER_UNROLL
    for (int side = 0; side < 4; ++side) {
      const int reach = side < 2 ? -3 : 3;
      const int beside_x = x + (side % 2 == 0 ? reach : 0);
      const int beside_y = y + (side % 2 == 0 ? 0 : reach);
      if (foreground(beside_x, beside_y)) continue;
      const CellColor beside = now.clamped(beside_x, beside_y);
      const int seen_edge = distance(seen, beside);
      const int usual_edge = distance(usual, beside);
      cast.ghost += steady && usual_edge > 2 * seen_edge + luma_floor ? 1 : 0;
      cast.object += seen_edge > 2 * usual_edge + luma_floor ? 1 : 0;
    }
    Votes& tile = votes.at(x >> Votes::tile_shift, y >> Votes::tile_shift);
    accumulate(tile.ghost, cast.ghost);
    accumulate(tile.object, cast.object);
  }

  /// A ghost is the place that something has left. The longer the background there had been seen,
  /// the longer the new view must hold.
  CUTWATER_PORTABLE bool is_ghost(int x, int y, const Mean& mean,
                                  const Candidate& candidate) const {
    if (candidate.steady_ms < clamp(mean.seen_ms / 2, ghost_min_ms, ghost_max_ms)) return false;
    Votes near{};
    constexpr int quorum = 8;
    const bool established = mean.seen_ms >= established_ms;
    const int reach = established ? 3 : 1;
    const int tile_x = x >> Votes::tile_shift, tile_y = y >> Votes::tile_shift;
    for (int row = larger(tile_y - reach, 0); row <= smaller(tile_y + reach, votes.height - 1);
         ++row) {
      for (int column = larger(tile_x - reach, 0);
           column <= smaller(tile_x + reach, votes.width - 1); ++column) {
        const Votes tile = last_votes.at(column, row);
        near.ghost += tile.ghost;
        near.object += tile.object;
      }
    }
    return near.ghost >= (established ? 4 : 2) * near.object + quorum;
  }
};

}  // namespace cutwater::motion
