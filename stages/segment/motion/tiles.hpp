#pragma once

#include "stages/segment/motion/state.hpp"

/// Compares the picture with the background over tiles of cells. One cell cannot tell an object
/// from a change of light or from a leaf that has moved, but a tile can.
namespace cutwater::motion {

inline constexpr int tile_shift = 3;
inline constexpr int tile_side = 1 << tile_shift;

/// A change of luma that depends on the background's: light multiplies it, and haze adds to it.
struct LightChange {
  int at_black;  ///< In sixteenths of a grey level.
  int slope;     ///< In 256ths.

  /// Both in sixteenths of a grey level.
  constexpr int at(int luma) const { return at_black + (luma * slope >> 8); }
};

/// The change of a chroma sample, less what a `gain` of light in 256ths explains. In sixteenths.
constexpr int tint_change(int seen, int usual, int gain) {
  const int tint = seen - 16 * neutral_chroma, usual_tint = usual - 16 * neutral_chroma;
  const int relit = usual_tint * gain >> 8;
  return tint - clamp(tint, smaller(usual_tint, relit), larger(usual_tint, relit));
}

/// How a tile of the picture fits the background, in sixteenths of a grey level.
struct TileFit {
  using Packing = Bits<16, -16, -16, -16, -16, 16, 16, 16, 16, 14, 2>;

  int luma;           ///< The background's mean.
  LightChange light;  ///< The change that fits best.
  int cb, cr;         ///< The changes of chroma that remain in that light.
  int pattern;        ///< The background's mean step in luma between samples.
  int roughness;      ///< The picture's.
  int misfit;         ///< How far the picture's steps are from the background's, in the new light.
  int worst_misfit;   ///< The same for the step that is furthest.
  int usual_misfit;
  int occluded;  ///< Whether much of the tile has been foreground for over `occluded_ms`.

  constexpr int change() const { return light.at(luma); }
  constexpr int tint() const { return magnitude(cb) + magnitude(cr); }
  constexpr int lit_pattern() const { return pattern * (256 + light.slope) >> 8; }

  /// How far apart two changes of `level` may be, to count as the same light.
  static constexpr int light_tolerance(int level) {
    return 16 * same_light_floor + (level * same_light_share >> 8);
  }
  constexpr bool unchanged() const { return magnitude(change()) + tint() <= light_tolerance(luma); }

  /// Whether the picture has no edge here that the background lacks, nor lacks any.
  constexpr bool fits() const {
    // Water and leaves never fit closely. They get a wider allowance only while the tile is as
    // rough as usual, which it is not when a plain coat covers it.
    const int lit_misfit = usual_misfit * (luma + change() + 16) / (luma + 16);
    const bool as_rough = 8 * roughness >= 7 * larger(lit_misfit, lit_pattern());
    const int chance = larger(smaller(usual_misfit, 16 * calm_misfit), as_rough ? lit_misfit : 0);
    return misfit <= 2 * chance + 3 * lit_pattern() / 8 &&
           worst_misfit <= 6 * chance + 2 * lit_pattern();
  }

  /// Whether it could be the background out of place: as bright, as coloured and as rough.
  constexpr bool may_be_displaced() const {
    return magnitude(change()) + tint() <= light_tolerance(luma) + 2 * pattern &&
           2 * roughness >= pattern && roughness <= 2 * pattern;
  }

  /// Whether it fits in a way that a plain object on a plain background would not.
  constexpr bool shows_pattern() const { return fits() && lit_pattern() >= 2 * misfit + 16; }

  /// Whether the background is one that never keeps still, such as water or leaves.
  constexpr bool restless() const { return usual_misfit > 16 * calm_misfit; }

  /// Whether it may be showing its background. Someone plain can fit a plain wall, so a tile that
  /// they have been hiding needs a pattern, or a roughness that they lack.
  constexpr bool may_be_background() const {
    if (occluded == 0) return fits();
    return shows_pattern() || (restless() && fits() && 2 * roughness >= usual_misfit);
  }
};

/// What moves in a tile. The counts are of its samples.
struct TileActivity {
  using Packing = Bits<8, 8, 8, 8, 8, 8, 5, 5, 5, 2>;

  CellColor least, most;  ///< The range of the background's colours.
  int darker, brighter;   ///< Those that have just turned far darker, or brighter, than usual.
  int masked;             ///< Those that were foreground in the last mask.
  int has_black;          ///< Whether the background of any is black, as in an ignored polygon.
};

/// Measures each tile at every second cell. Neighbours share samples, so that no edge is missed.
struct MeasureTiles {
  static constexpr int side = tile_side / 2 + 1;
  static constexpr int samples = side * side;
  static constexpr int steps = 2 * side * (side - 1);
  using Lumas = int[samples];

  PackedGrid<CellColor> now;
  Cells cells;
  PackedGrid<TileFit> fits;
  PackedGrid<TileActivity> activities;

  CUTWATER_PORTABLE void operator()(int tile_x, int tile_y) const {
    Lumas seen, usual;
    CellColor seen_sum{}, usual_sum{};
    Spread spread_sum{};
    int occluded = 0;
    TileActivity activity{.least = {255, 255, 255}};
    CUTWATER_UNROLL
    for (int row = 0; row < side; ++row) {
      const int y = smaller(tile_y * tile_side + 2 * row, now.height() - 1);
      CUTWATER_UNROLL
      for (int column = 0; column < side; ++column) {
        const int x = smaller(tile_x * tile_side + 2 * column, now.width() - 1);
        const CellColor color = now.at(x, y), learned = cells.mean.at(x, y).color();
        seen[row * side + column] = color.y;
        usual[row * side + column] = learned.y;
        seen_sum = seen_sum + color;
        usual_sum = usual_sum + learned;
        spread_sum.luma += cells.spread.at(x, y).luma;
        spread_sum.texture += cells.spread.at(x, y).texture;
        const Candidate candidate = cells.candidate.at(x, y);
        count(activity, color, learned, candidate);
        occluded += candidate.run_ms > occluded_ms ? 1 : 0;
      }
    }
    // The means of swaying cells are blends, which their true colours exceed.
    const int noise = spread_sum.luma / (samples * level_one);
    const CellColor margin{noise, noise / 8, noise / 8};
    activity.has_black = activity.least.y == 0;
    activity.least = highest(activity.least - margin, {});
    activity.most = lowest(activity.most + margin, {255, 255, 255});
    activities.set(tile_x, tile_y, activity);

    const auto mean = [](int sum) { return 16 * sum / samples; };
    const int gain = 256 * (seen_sum.y + samples) / (usual_sum.y + samples);
    const int contrast = fit_contrast(seen, usual, seen_sum.y, usual_sum.y, gain);
    TileFit fit{.luma = mean(usual_sum.y),
                .light = {mean(seen_sum.y) - (mean(usual_sum.y) * contrast >> 8), contrast - 256},
                .cb = tint_change(mean(seen_sum.cb), mean(usual_sum.cb), gain),
                .cr = tint_change(mean(seen_sum.cr), mean(usual_sum.cr), gain),
                .usual_misfit = mean(spread_sum.texture) / level_one + 8,
                .occluded = occluded >= least_occluded_samples};
    compare_steps(seen, usual, contrast, fit);
    fits.set(tile_x, tile_y, fit);
  }

  static constexpr void count(TileActivity& activity, CellColor seen, CellColor usual,
                              Candidate candidate) {
    activity.least = lowest(activity.least, usual);
    activity.most = highest(activity.most, usual);
    const int swing = candidate.steady_ms < swing_ms ? seen.y - usual.y : 0;
    activity.darker += swing < -least_swing ? 1 : 0;
    activity.brighter += swing > least_swing ? 1 : 0;
    activity.masked += candidate.present;
  }

  /// The picture's contrast over the background's, in 256ths, by least squares. It is kept near
  /// what light or haze would give, and tends to the `gain` where the background is plain.
  CUTWATER_PORTABLE static int fit_contrast(const Lumas& seen, const Lumas& usual, int seen_sum,
                                            int usual_sum, int gain) {
    int covariance = -seen_sum * usual_sum / samples, variance = -usual_sum * usual_sum / samples;
    CUTWATER_UNROLL
    for (int i = 0; i < samples; ++i) {
      covariance += seen[i] * usual[i];
      variance += usual[i] * usual[i];
    }
    constexpr int plain = samples * 5 * 5;
    const int contrast = (256 * covariance + plain * gain) / (variance + plain);
    return smaller(clamp(contrast, smaller(gain, 256) * 3 / 4, larger(gain, 256) * 5 / 4), 1023);
  }

  CUTWATER_PORTABLE static void compare_steps(const Lumas& seen, const Lumas& usual, int contrast,
                                              TileFit& fit) {
    int pattern = 0, roughness = 0, misfit = 0, worst = 0;
    const auto compare = [&](int from, int to) {
      const int seen_step = seen[to] - seen[from], usual_step = usual[to] - usual[from];
      pattern += magnitude(usual_step);
      roughness += magnitude(seen_step);
      const int off = magnitude(256 * seen_step - contrast * usual_step);
      misfit += off;
      worst = larger(worst, off);
    };
    CUTWATER_UNROLL
    for (int i = 0; i < samples - side; ++i) compare(i, i + side);
    CUTWATER_UNROLL
    for (int first = 0; first < samples; first += side) {
      CUTWATER_UNROLL
      for (int i = first; i < first + side - 1; ++i) compare(i, i + 1);
    }
    fit.pattern = 16 * pattern / steps;
    fit.roughness = 16 * roughness / steps;
    fit.worst_misfit = worst / 16;
    fit.misfit = misfit / (16 * steps);
  }
};

}  // namespace cutwater::motion
