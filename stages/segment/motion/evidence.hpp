#pragma once

#include "stages/segment/motion/recurring.hpp"
#include "stages/segment/motion/surroundings.hpp"

/// Compares each cell with the background, to find how likely it is to be foreground.
namespace cutwater::motion {

/// The luma of 3x3 cells against their background's, in sixteenths of a grey level.
struct LocalTexture {
  int ratio;        ///< How much brighter the patch is, in 256ths.
  int pattern = 0;  ///< The contrast that the background would have in that light.
  int texture = 0;  ///< The mean difference from that expected pattern.
  int range = 0;    ///< The furthest that the background of a neighbour is from the middle cell's.

  template <class Column>
  CUTWATER_PORTABLE LocalTexture(const PackedGrid<CellColor>& now, const PackedGrid<Mean>& mean,
                                 Column x, int y, const LightRange& light) {
    int seen[9], usual[9];
    int seen_sum = 0, usual_sum = 0;
    around(x, y, now.height(), 1, [&](int i, int column, int row) {
      seen_sum += seen[i] = 16 * now.at(column, row).y;
      usual_sum += usual[i] = mean.at(column, row).y >> 4;
    });
    constexpr int near_black = 9 * 16 * 4;  // Where a ratio is all noise, it tends to 1.
    ratio =
        clamp(quotient(16 * (seen_sum + near_black), (usual_sum + near_black + 8) >> 4),
              256 + smaller(light.darkest.slope, -160), 256 + larger(light.brightest.slope, 128));
    CUTWATER_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int expected = (usual[i] - ninth(usual_sum)) * ratio >> 8;
      pattern += magnitude(expected);
      range = larger(range, magnitude(usual[i] - usual[4]));
      texture += magnitude(seen[i] - ninth(seen_sum) - expected);
    }
    pattern = ninth(pattern);
    texture = ninth(texture);
  }

  /// The sixteenths of the pattern that are still there, as in a shadow but not behind an object.
  constexpr int same_pattern() const {
    return quotient(16 * larger(pattern - texture, 0), pattern + 32);
  }
};

/// How far a residual may go by chance, in sixteenths of a grey level like the residual and
/// `floor`.
constexpr int tolerance(int spread, int floor) { return (spread * spread_factor >> 8) + floor; }

/// A residual in sixteenths of its tolerance, up to `most`.
constexpr int relative(int residual, int tolerance, int most) {
  return smaller(quotient(16 * residual, tolerance), most);
}

/// A cell's tolerance for each of its `Residuals`.
struct Tolerances {
  int luma, chroma, texture;

  /// `displaced` is the change of luma that the camera's shaking may make here.
  CUTWATER_PORTABLE Tolerances(Spread spread, int brightness, int displaced) {
    // In the dark, the same object makes a smaller difference.
    const int share = smaller(dark_floor_share + (brightness * dark_floor_slope >> 8), 256);
    luma = tolerance(spread.luma, luma_floor * share >> 4) + displaced;
    chroma = tolerance(spread.chroma, chroma_floor * share >> 4) + (displaced >> 2);
    texture = tolerance(spread.texture, texture_floor * share >> 4) + displaced;
  }
};

struct Evidence {
  using Packing = Bits<-7, -6, 7, 5, 7>;

  int bias;
  int context;      ///< Adds to the bias of the 9x9 cells around.
  int change;       ///< Of luma and chroma, in steps of two grey levels.
  int luma_change;  ///< In sixteenths of the tolerance, up to 16.
  int sensitivity;  ///< 256 over the luma's tolerance in grey levels.
};

/// Weighs each cell against its background.
struct Compare {
  PackedGrid<CellColor> now;
  Cells cells;
  PackedGrid<Surroundings> surroundings;
  const Scene* scene;
  PackedGrid<Residuals> residuals;
  PackedGrid<Evidence> evidence;

  template <class Column>
  CUTWATER_PORTABLE void operator()(Column x, int y) const {
    const CellColor color = now.at(x, y);
    const Mean mean = cells.mean.at(x, y);
    const Spread spread = cells.spread.at(x, y);
    const Candidate candidate = cells.candidate.at(x, y);
    const RecurringColors recurring = cells.recurring.at_if(candidate.has_recurring != 0, x, y);
    const Surroundings near = surroundings.at(x, y >> tile_shift);
    const LocalTexture patch(now, cells.mean, x, y, near.light);

    const int usual = mean.y >> 4;
    const bool occluded = candidate.run_ms > occluded_ms;
    const bool still_hidden = occluded & (near.light.in_view == 0);
    const int likely_change = near.light.likely_change(usual);
    // When the light changes on someone, their luma can come to lie between the background's old
    // and new luma. So a cell that they were hiding gets the likely change, not any possible one.
    const bool hidden_in_new_light = still_hidden & (magnitude(likely_change) > 16 * luma_floor);
    const int light_change = choose(hidden_in_new_light, likely_change,
                                    near.light.possible_change(usual, 16 * color.y - usual));
    Residuals residual = differences(color, mean, light_change, near.light.tint, patch);
    const int lit = usual + light_change;
    const int displaced = larger(patch.pattern * scene->shake >> 6, patch.range * near.nudge >> 8);
    const Tolerances noise(spread, larger(lit, 16 * color.y), displaced);
    const int luma_cue = relative(residual.luma, noise.luma, 16);
    const int chroma_cue = relative(residual.chroma, noise.chroma, 48);
    const int shading = lit * (16 * color.y < lit ? shadow_depth : glare_height) >> 8;
    const int same_pattern = patch.same_pattern();
    // Whoever was here has not left until the background's pattern is back, whatever their luma.
    const bool held =
        (occluded & (patch.texture > noise.texture)) |
        ((candidate.present != 0) & (distance(color, candidate.color) <= noise.luma >> 4));
    // A large change of colour counts as a change of luma too.
    const int bias = luma_weight * larger(luma_cue, chroma_cue - 32) +
                     beyond_light_weight * relative(residual.luma, noise.luma + shading, 24) +
                     chroma_weight * chroma_cue - same_pattern_weight * same_pattern +
                     (held ? 16 * held_weight : 0);
    const int context = context_luma_weight * luma_cue -
                        context_same_pattern_weight * same_pattern +
                        context_texture_weight * relative(patch.texture, noise.texture, 24);

    const int known = familiarity(recurring, color, noise.luma >> 4);
    const int unexplained = 16 - larger(known, near.sway.explains(color));
    evidence.set(x, y,
                 {.bias = (bias * unexplained >> 8) - prior_weight,
                  .context = smaller(context * unexplained >> 8, 31),
                  .change = smaller((residual.luma + 2 * residual.chroma) >> 5, 127),
                  .luma_change = luma_cue,
                  .sensitivity = quotient(16 * 256, noise.luma)});

    const bool relit = (residual.luma <= noise.luma) & (residual.chroma <= noise.chroma) &
                       ((residual.light_change | near.light.tint) != 0);
    residual.light_change = choose(relit, light_change, likely_change);
    residual.relit = relit;
    residual.familiar = known > 0;
    residual.doubtful = still_hidden | ((unexplained < 16) & (bias + context > 16 * prior_weight));
    residuals.set(x, y, residual);
  }

  /// What is left of a cell's change, apart from the light's change of luma and its tint.
  static constexpr Residuals differences(CellColor color, Mean mean, int light_change,
                                         int light_tint, const LocalTexture& patch) {
    const int tint = magnitude(tint_change(16 * color.cb, mean.cb >> 4, patch.ratio)) +
                     magnitude(tint_change(16 * color.cr, mean.cr >> 4, patch.ratio));
    return {.luma = magnitude(16 * color.y - (mean.y >> 4) - light_change),
            .chroma = larger(tint - 16 * light_tint, 0),
            .texture = patch.texture,
            .light_change = light_change};
  }
};

/// Averages the evidence over 3x3 cells.
struct PoolEvidence {
  PackedGrid<Evidence> evidence, pooled;

  template <class Column>
  CUTWATER_PORTABLE void operator()(Column x, int y) const {
    int bias = 0, context = 0, change = 0, luma_change = 0;
    around(x, y, evidence.height(), 1, [&](int /*i*/, int column, int row) {
      const Evidence near = evidence.at(column, row);
      bias += near.bias;
      context += near.context;
      change = larger(change, near.change);
      luma_change = larger(luma_change, near.luma_change);
    });
    const Evidence own = evidence.at(x, y);
    // Blur and coarse chroma spread a change past an object's edge. The true edge is where the
    // change has fallen to half of its peak.
    const int bleed = quotient(bleed_weight * larger(change - 2 * own.change, 0), change + 4);
    pooled.set(x, y,
               {larger(divided_by<12>(bias + 3 * own.bias) - bleed, -64), ninth(context),
                own.change, luma_change, own.sensitivity});
  }
};

/// A cell's final bias, from which its pixels' costs are interpolated.
struct alignas(4) CellBias {
  std::int16_t bias;
  std::uint8_t luma_change;  ///< The largest in the 3x3 cells around.
  std::uint8_t sensitivity;
};

/// Adds the context of 9x9 cells to the pooled bias.
struct AddContext {
  PackedGrid<Evidence> pooled;
  const Scene* scene;
  Grid<CellBias> biases;

  template <class Column>
  CUTWATER_PORTABLE void operator()(Column x, int y) const {
    int context = 0;
    around(x, y, pooled.height(), 3,
           [&](int /*i*/, int column, int row) { context += pooled.at(column, row).context; });
    const Evidence own = pooled.at(x, y);
    // As one word, since the compiler cannot vectorise stores of mixed widths.
    const int word = (smaller(own.bias + ninth(context), scene->most_bias) & 0xffff) |
                     own.luma_change << 16 | own.sensitivity << 24;
    memcpy(&biases.at(x, y), &word, sizeof word);
  }
};

}  // namespace cutwater::motion
