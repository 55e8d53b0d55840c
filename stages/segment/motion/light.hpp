#pragma once

#include "stages/segment/motion/tiles.hpp"

/// Finds where the light has changed, as under a cloud or a lamp.
///
/// Light leaves the background's pattern where it was, so a tile that shows its pattern is
/// background however bright it is. A plain tile cannot show that. It counts as lit if tiles nearby
/// have changed alike, which is how light spreads from pattern to pattern, and not into an object.
namespace cutwater::motion {

/// Marks the tiles that show their background by their own evidence.
struct FindBackgroundTiles {
  Grid<TileFit> fits;
  Plane found;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const TileFit& fit = fits.at(x, y);
    const bool relit = fit.shows_pattern() && fit.tint() <= 16 * most_light_tint;
    found.at(x, y) = relit || (fit.unchanged() && fit.fits()) ? 1 : 0;
  }
};

/// Marks the tiles that fit, and have changed like two `known` ones nearby. One would not do, since
/// a tile of an object can fit by chance.
struct SpreadLight {
  Grid<TileFit> fits;
  Plane known, found;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const TileFit& fit = fits.at(x, y);
    found.at(x, y) = fit.fits() && (fit.unchanged() || count_alike(x, y) >= 2) ? 1 : 0;
  }

  CUTWATER_PORTABLE int count_alike(int x, int y) const {
    const TileFit own = fits.at(x, y);
    const int tolerance = TileFit::light_tolerance(own.luma + own.change());
    int count = 0;
    for_each_near<light_reach>(known.size(), x, y, [&](int column, int row, bool counts) {
      const TileFit& other = fits.at(column, row);
      const int difference = magnitude(other.light.at(own.luma) - own.change()) +
                             magnitude(other.cb - own.cb) + magnitude(other.cr - own.cr);
      count += choose(counts & (difference <= tolerance), known.at(column, row), 0);
    });
    return count;
  }
};

/// The greatest changes of light in and beside a tile. A cell's own may be anything between them,
/// since the light's edge can run through the tile.
struct LightRange {
  LightChange darkest, brightest;
  int tint;  ///< How far the light's colour has changed, in grey levels.

  /// `gain` is the whole picture's, which is all that is known deep inside an object.
  CUTWATER_PORTABLE static LightRange near(const Grid<TileFit>& fits, Plane lit, int x, int y,
                                           int gain) {
    const int luma = fits.at(x, y).luma;
    LightRange range{};
    bool any = false;
    for_each_near<1>(fits.size(), x, y, [&](int column, int row, bool counts) {
      const TileFit fit = fits.at(column, row);
      if (lit.at(column, row) == 0 || !counts) return;
      const int noise = noise_of(fit);
      range.include(beyond_noise(fit.light, fit.luma, noise), luma);
      range.tint = clamp((fit.tint() - noise) >> 4, range.tint, 127);
      any = true;
    });
    const LightChange exposure{0, 256 * (gain - gain_one) / gain_one};
    if (!any) range.include(beyond_noise(exposure, luma, noise_of(fits.at(x, y))), luma);
    return range;
  }

  /// It goes by the pattern's misfit, because a slow fade widens the spread of the luma itself.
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
