#pragma once

#include "stages/segment/motion/tiles.hpp"

/// Finds where the light has changed, as under a cloud or a lamp.
///
/// Light leaves the background's pattern where it was, so a tile that shows its pattern is
/// background however bright it is. A plain tile cannot show that. It counts as lit if tiles nearby
/// have changed alike, so light spreads from patterned tiles over plain ones, but not into an
/// object.
namespace cutwater::motion {

/// Marks the tiles that show their background by their own evidence.
struct FindBackgroundTiles {
  PackedGrid<TileFit> fits;
  Plane found;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const TileFit fit = fits.at(x, y);
    const bool relit = fit.shows_pattern() && fit.tint() <= 16 * most_light_tint;
    found.at(x, y) = relit || (fit.unchanged() && fit.may_be_background()) ? 1 : 0;
  }
};

/// Marks the tiles that fit, and have changed like enough of the `known` ones nearby.
struct SpreadLight {
  PackedGrid<TileFit> fits;
  Plane known, found;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const TileFit fit = fits.at(x, y);
    found.at(x, y) =
        fit.may_be_background() && (fit.unchanged() || changed_like_neighbours(x, y)) ? 1 : 0;
  }

  CUTWATER_PORTABLE bool changed_like_neighbours(int x, int y) const {
    const TileFit own = fits.at(x, y);
    const int tolerance = TileFit::light_tolerance(own.luma + own.change());
    int neighbours = 0, alike = 0;
    for_each_near<light_reach>(known.size(), x, y, [&](int column, int row, bool counts) {
      const TileFit other = fits.at(column, row);
      const int difference = magnitude(other.light.at(own.luma) - own.change()) +
                             magnitude(other.cb - own.cb) + magnitude(other.cr - own.cr);
      const int is_known = choose(counts, known.at(column, row), 0);
      // Another surface, such as the sky beside a roof, says nothing against this one's light.
      neighbours += choose(magnitude(other.luma - own.luma) <= 16 * same_surface_luma, is_known, 0);
      alike += choose(difference <= tolerance, is_known, 0);
    });
    // In dim light a plain person fits a plain wall, and is like a few tiles of their own shadow.
    // On water, few tiles are alike even in one light, but nothing plain fits there.
    return alike >= least_alike_tiles &&
           (own.restless() || 100 * alike >= least_alike_percent * neighbours);
  }
};

/// The greatest changes of light in and beside a tile. A cell's own may be anything between them,
/// since the light's edge can run through the tile.
struct LightRange {
  LightChange darkest, brightest;
  int tint;     ///< How far the light's colour has changed, in grey levels.
  int in_view;  ///< Whether the tile itself shows its background.

  /// `gain` is the whole picture's, which is all that is known deep inside a large object.
  CUTWATER_PORTABLE static LightRange near(const PackedGrid<TileFit>& fits, Plane lit, int x, int y,
                                           int gain) {
    const int luma = fits.at(x, y).luma;
    LightRange range{.in_view = lit.at(x, y)};
    bool any = false;
    for_each_near<1>(fits.size(), x, y, [&](int column, int row, bool counts) {
      const TileFit fit = fits.at(column, row);
      if (lit.at(column, row) == 0 || !counts) return;
      const int noise = noise_of(fit);
      range.include(beyond_noise(fit.light, fit.luma, noise), luma);
      range.tint = clamp((fit.tint() - noise) >> 4, range.tint, 127);
      any = true;
    });
    if (any) return range;
    range.include(around_object(fits, lit, x, y, gain), luma);
    return range;
  }

  /// The mean change of the lit tiles around an object, or the exposure's if there are too few.
  CUTWATER_PORTABLE static LightChange around_object(const PackedGrid<TileFit>& fits, Plane lit,
                                                     int x, int y, int gain) {
    LightChange sum{};
    int count = 0, clearest = 0;
    for_each_near<light_reach>(fits.size(), x, y, [&](int column, int row, bool counts) {
      const TileFit fit = fits.at(column, row);
      const int weight = choose(counts, lit.at(column, row), 0);
      sum = {sum.at_black + weight * fit.light.at_black, sum.slope + weight * fit.light.slope};
      count += weight;
      clearest = larger(clearest, weight * (magnitude(fit.change()) - noise_of(fit)));
    });
    const TileFit own = fits.at(x, y);
    if (count < least_surrounding_tiles) {
      return beyond_noise({0, 256 * (gain - gain_one) / gain_one}, own.luma, noise_of(own));
    }
    // The hidden background must keep pace with the visible one, which follows the light only as
    // far as some tile shows it beyond noise. A large change gets up to a quarter more, as in
    // `beyond_noise`.
    const LightChange mean{sum.at_black / count, sum.slope / count};
    const int most = clearest + larger(clearest - 16 * luma_floor, 0);
    const int share = smaller(256 * most / (magnitude(mean.at(own.luma)) + 1), 320);
    return {mean.at_black * share / 256, mean.slope * share / 256};
  }

  /// As much of a `change` from the `usual` luma as this light can explain.
  constexpr int possible_change(int usual, int change) const {
    return clamp(change, smaller(darkest.at(usual), 0), larger(brightest.at(usual), 0));
  }

  /// How this light has probably changed a background that cannot be seen.
  constexpr int likely_change(int usual) const {
    return clamp(smaller(darkest.at(usual), 0) + larger(brightest.at(usual), 0), -usual,
                 16 * 255 - usual);
  }

  /// How far a tile's luma may change by chance. The noise in its pattern is used, because a slow
  /// fade would inflate the noise measured in its luma.
  static constexpr int noise_of(const TileFit& fit) { return 16 * light_floor + fit.usual_misfit; }

  constexpr void include(LightChange light, int luma) {
    if (light.at(luma) < darkest.at(luma)) darkest = light;
    if (light.at(luma) > brightest.at(luma)) brightest = light;
  }

  /// Takes off the part of a change that may be `noise`, and adds a quarter for uneven light.
  static constexpr LightChange beyond_noise(LightChange light, int luma, int noise) {
    const int change = magnitude(light.at(luma));
    if (change <= noise) return {};
    const int share = 320 * (change - noise) / change;
    return {light.at_black * share / 256, light.slope * share / 256};
  }
};

}  // namespace cutwater::motion
