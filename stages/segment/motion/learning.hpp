#pragma once

#include "stages/segment/motion/recurring.hpp"
#include "stages/segment/motion/surroundings.hpp"

/// How the motion model learns from a frame, once the cut has labelled it.
namespace cutwater::motion {

/// Updates each cell's statistics.
struct Learn {
  PackedGrid<CellColor> now;
  PackedGrid<Residuals> residuals;
  PackedGrid<Surroundings> surroundings;
  Grid<int> foreground;
  Cells cells;
  const Scene* scene;
  int absorb_ms;  ///< Too large to be reached, for `never`.
  Grid<ImageUpdate> updates;

  template <class Column>
  CUTWATER_PORTABLE void operator()(Column x, int y) const {
    const Scene time = *scene;
    const CellColor color = now.at(x, y);
    const Residuals residual = residuals.at(x, y);
    const Spread spread = cells.spread.at(x, y);
    const Candidate before = cells.candidate.at(x, y);
    const Mean old_mean = cells.mean.at(x, y);
    const Mean mean = relight(old_mean, color, residual, time.light_rate);
    const int tolerance = luma_floor + whole_levels(2 * spread.luma);
    const bool clear_view = distance(color, mean.color()) <= tolerance;
    const bool present = foreground.at(x, y) != 0;
    Candidate candidate = keep_times(before, color, tolerance, present, time.elapsed_ms);

    // Only a large jump counts, so that someone who sways a little is not learned.
    const bool jumped = distance(color, before.color) > 2 * tolerance;
    const bool showed_other = distance(before.color, mean.color()) > tolerance;
    const bool left_color = jumped & showed_other;
    const bool recurs = (before.has_recurring != 0) | left_color;
    const RecurringColors recurring =
        remember(cells.recurring.at_if(recurs, x, y), {left_color, before.color, before.steady_ms},
                 tolerance, choose(clear_view, time.fast_decay, time.slow_decay));
    cells.recurring.set_if(recurs, x, y, recurring);
    candidate.has_recurring = recurring.any();

    const bool replaced = (candidate.still_ms >= absorb_ms) |
                          ((present | !clear_view) & (residual.familiar == 0) &
                           is_ghost(surroundings.at(x, y >> tile_shift), mean, candidate));
    // Recurring colours are kept out of the spread, or a screen would widen the tolerance until
    // someone in front of it was missed.
    const bool visible = !(near_foreground(x, y) | replaced | (residual.familiar != 0));
    Mean next = follow(mean, color, choose(visible, time.mean_rate, choose(replaced, rate_one, 0)));
    // What is hidden follows a slow drift of the exposure, as the visible background does.
    const int exposed = smaller(mean.y * time.gain >> 12, 255 * level_one);
    next.y = choose(visible | replaced, next.y, towards(mean.y, exposed, time.mean_rate));
    const bool color_unseen = !(visible | replaced | (residual.relit != 0));
    next = scale_chroma(next, choose(color_unseen, old_mean.y, next.y));
    next.seen_ms =
        choose(replaced, 0, saturated(mean.seen_ms + choose(visible, time.elapsed_ms, 0)));
    cells.mean.set(x, y, next);
    cells.spread.set(x, y, widen(spread, residual, choose(visible, time.spread_rate, 0)));

    const bool stale = (before.stale_image != 0) | (residual.light_change != 0);
    const bool copies = replaced | (stale & visible & clear_view);
    candidate.stale_image = stale & !copies;
    cells.candidate.set(x, y, restart_if(replaced, candidate));
    updates.at(x, y) = copies    ? ImageUpdate::copy
                       : visible ? ImageUpdate::blend
                                 : ImageUpdate::keep;
  }

  /// An object's fringe is often outside the mask, and must not be learned either.
  template <class Column>
  CUTWATER_PORTABLE bool near_foreground(Column x, int y) const {
    return (foreground.at(x, y) | foreground.at(x.beside(-2), y) | foreground.at(x.beside(2), y) |
            foreground.at(x, larger(y - 2, 0)) |
            foreground.at(x, smaller(y + 2, foreground.height - 1))) != 0;
  }

  /// Brings the background into the new light, also where it is hidden.
  static constexpr Mean relight(Mean mean, CellColor color, Residuals residual, int rate) {
    const int tint_rate = choose(residual.relit != 0, rate, 0);
    return {clamp(mean.y + portion(16 * residual.light_change, rate), 0, 255 * level_one),
            mean.seen_ms, towards(mean.cb, color.cb * level_one, tint_rate),
            towards(mean.cr, color.cr * level_one, tint_rate)};
  }

  /// Light scales a surface's chroma as it does its luma, which was `old_luma`.
  static constexpr Mean scale_chroma(Mean mean, int old_luma) {
    const int step = smaller(mean.y - old_luma, old_luma);
    const int share = quotient(smaller(magnitude(step), 0x7fff) * (gain_one / level_one),
                               whole_levels(old_luma) + 1);
    const auto scaled = [&](int chroma) {
      const int tint = chroma - neutral_chroma * level_one;
      const int change = (tint * choose(step < 0, -share, share) + gain_one / 2) >> 12;
      return clamp(chroma + change, 0, 255 * level_one);
    };
    return {mean.y, mean.seen_ms, scaled(mean.cb), scaled(mean.cr)};
  }

  static constexpr Candidate keep_times(Candidate candidate, CellColor color, int tolerance,
                                        bool present, int elapsed_ms) {
    const bool still = (static_cast<int>(present) == candidate.present) &
                       (distance(color, candidate.color) <= tolerance);
    // Someone who passes in front of a parked car only sets its time back a little.
    const int stay_ms = choose(present & still, elapsed_ms, -4 * elapsed_ms);
    return {.color = choose(still, candidate.color, color),
            .present = present,
            .still_ms = clamp(candidate.still_ms + stay_ms, 0, 1 << 30),
            .steady_ms = choose(still, saturated(candidate.steady_ms + elapsed_ms), 0),
            .run_ms = choose(present, saturated(candidate.run_ms + elapsed_ms), 0)};
  }

  static constexpr Candidate restart_if(bool replaced, Candidate candidate) {
    const auto kept = [&](int value) { return choose(replaced, 0, value); };
    return {.color = candidate.color,
            .present = kept(candidate.present),
            .stale_image = candidate.stale_image,
            .has_recurring = candidate.has_recurring,
            .still_ms = kept(candidate.still_ms),
            .steady_ms = kept(candidate.steady_ms),
            .run_ms = kept(candidate.run_ms)};
  }

  /// The longer the background had been seen, the longer the new view must hold, and the clearer
  /// the vote must be.
  static constexpr bool is_ghost(const Surroundings& near, Mean mean, Candidate candidate) {
    const int voted = mean.seen_ms >= established_ms ? near.certain_ghost : near.likely_ghost;
    return (voted != 0) &
           (candidate.steady_ms >= clamp(mean.seen_ms >> 1, ghost_min_ms, ghost_max_ms));
  }

  static constexpr Mean follow(Mean mean, CellColor color, int rate) {
    return {towards(mean.y, color.y * level_one, rate), mean.seen_ms,
            towards(mean.cb, color.cb * level_one, rate),
            towards(mean.cr, color.cr * level_one, rate)};
  }

  static constexpr Spread widen(Spread spread, Residuals residual, int rate) {
    // Clipped, so that an object which the cut has missed cannot make the cell insensitive.
    const auto next = [&](int value, int sample, int floor) {
      return towards(value, smaller(16 * sample, smaller(2 * value + floor * level_one, 0xffff)),
                     rate);
    };
    return {.luma = next(spread.luma, residual.luma, luma_floor),
            .texture = next(spread.texture, residual.texture, texture_floor),
            .chroma = next(spread.chroma, residual.chroma, chroma_floor)};
  }
};

}  // namespace cutwater::motion
