#pragma once

#include "stages/segment/motion/state.hpp"

/// Compares each cell with the background, to find how likely it is to be foreground.
namespace cutwater::motion {

/// Averages a picture over cells of 2^`Shift` pixels a side.
template <int Shift>
struct Shrink {
  Planes picture;
  int black;
  Grid<CellColor> now;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const auto chroma = [&](const Plane& plane) {
      if constexpr (Shift == 0) {
        return plane.at(x / 2, y / 2);
      } else {
        return static_cast<std::uint8_t>(mean<Shift - 1>(plane, x, y));
      }
    };
    now.at(x, y) = {static_cast<std::uint8_t>(larger(mean<Shift>(picture.y, x, y) - black, 0)),
                    chroma(picture.cb), chroma(picture.cr)};
  }

  template <int S>
  static constexpr int mean(const Plane& plane, int cell_x, int cell_y) {
    constexpr int side = 1 << S;
    const int x = cell_x * side;
    int sum = side * side / 2;
    for (int row = 0; row < side; ++row) {
      const int y = smaller(cell_y * side + row, plane.height - 1);
      if constexpr (side >= 4) {
        if (x + side <= plane.width) {
          for (const int sample : load<side>(plane, x, y).at) sum += sample;
          continue;
        }
      }
      for (int i = 0; i < side; ++i) sum += plane.at(smaller(x + i, plane.width - 1), y);
    }
    return sum >> (2 * S);
  }
};

/// Calls `visit(i, x, y)` for a 3x3 block of cells `pitch` apart. The border repeats the edge.
template <class Visit>
CUTWATER_PORTABLE void around(Size size, int x, int y, int pitch, const Visit& visit) {
  const int columns[3] = {larger(x - pitch, 0), x, smaller(x + pitch, size.width - 1)};
  const int rows[3] = {larger(y - pitch, 0), y, smaller(y + pitch, size.height - 1)};
  CUTWATER_UNROLL
  for (int i = 0; i < 9; ++i) visit(i, columns[i % 3], rows[i / 3]);
}

/// The luma of 3x3 cells against their background's, in sixteenths of a grey level.
struct LocalTexture {
  int ratio;        ///< How much brighter the patch is, in 256ths.
  int pattern = 0;  ///< The contrast that the background would have in that light.
  int texture = 0;  ///< The mean difference from that expected pattern.

  CUTWATER_PORTABLE LocalTexture(const Grid<CellColor>& now, const Grid<Mean>& mean, int x, int y) {
    int seen[9], usual[9];
    int seen_sum = 0, usual_sum = 0;
    around(now.size(), x, y, 1, [&](int i, int column, int row) {
      seen_sum += seen[i] = 16 * now.at(column, row).y;
      usual_sum += usual[i] = mean.at(column, row).y >> 4;
    });
    constexpr int near_black = 9 * 16 * 4;  // Where a ratio is all noise, it tends to 1.
    ratio = clamp(256 * (seen_sum + near_black) / (usual_sum + near_black), 96, 384);
    CUTWATER_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int expected = (usual[i] - usual_sum / 9) * ratio >> 8;
      pattern += magnitude(expected);
      texture += magnitude(seen[i] - seen_sum / 9 - expected);
    }
    pattern /= 9;
    texture /= 9;
  }

  /// The sixteenths of the pattern that are still there, as in a shadow but not behind an object.
  constexpr int same_pattern() const { return 16 * larger(pattern - texture, 0) / (pattern + 32); }

  /// The change of a chroma sample, less what the change of light explains.
  constexpr int tint_change(int sample, int mean) const {
    const int tint = 16 * (sample - neutral_chroma);
    const int usual = (mean >> 4) - 16 * neutral_chroma;
    const int relit = usual * ratio >> 8;
    return magnitude(tint - clamp(tint, smaller(usual, relit), larger(usual, relit)));
  }
};

struct alignas(8) Evidence {
  std::int16_t bias;
  std::int16_t context;      ///< Adds to the bias of the 9x9 cells around.
  std::uint8_t change;       ///< Of luma and chroma, in grey levels.
  std::uint8_t luma_change;  ///< In sixteenths of the tolerance, up to 16.
  std::uint8_t sensitivity;  ///< 256 over the luma's tolerance in grey levels.
};

/// Weighs each cell against its background.
struct Compare {
  Grid<CellColor> now;
  Cells cells;
  const Scene* scene;
  Grid<Residuals> residuals;
  Grid<Evidence> evidence;
  Grid<Votes> votes;  ///< Cleared here for `Learn`, which saves a launch.

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    if (x < votes.width && y < votes.height) votes.at(x, y) = {};
    evidence.at(x, y) = scene->warm() ? weigh(x, y) : Evidence{.bias = -prior_weight};
  }

  CUTWATER_PORTABLE Evidence weigh(int x, int y) const {
    const CellColor color = now.at(x, y);
    const Mean mean = cells.mean.at(x, y);
    const Spread spread = cells.spread.at(x, y);
    const LocalTexture patch(now, cells.mean, x, y);

    const int lit = mean.lit(scene->gain) >> 4;
    const int luma = magnitude(16 * color.y - lit);
    const int chroma = patch.tint_change(color.cb, mean.cb) + patch.tint_change(color.cr, mean.cr);
    residuals.at(x, y) = {saturated(luma), saturated(chroma), saturated(patch.texture)};

    const int noise = tolerance(spread.luma, luma_floor);
    const int light = lit * (16 * color.y < lit ? shadow_depth : glare_height) >> 8;
    const int luma_cue = relative(luma, noise, 16);
    const int same_pattern = patch.same_pattern();
    const int chroma_cue = relative(chroma, tolerance(spread.chroma, chroma_floor), 48);
    // A great change of colour alone is as good as one of luma.
    const int bias = luma_weight * larger(luma_cue, chroma_cue - 32) +
                     beyond_light_weight * relative(luma, noise + light, 24) +
                     chroma_weight * chroma_cue - same_pattern_weight * same_pattern +
                     history(cells.candidate.at(x, y), spread.flicker_score, color, noise >> 4);
    const int context = context_luma_weight * luma_cue -
                        context_same_pattern_weight * same_pattern +
                        context_texture_weight *
                            relative(patch.texture, tolerance(spread.texture, texture_floor), 24);
    return {.bias = static_cast<std::int16_t>((bias >> 4) - prior_weight),
            .context = static_cast<std::int16_t>(context >> 4),
            .change = static_cast<std::uint8_t>(smaller((luma + 2 * chroma) >> 4, 255)),
            .luma_change = static_cast<std::uint8_t>(luma_cue),
            .sensitivity = static_cast<std::uint8_t>(16 * 256 / noise)};
  }

  /// In sixteenths of a grey level, like a residual.
  static constexpr int tolerance(int spread, int floor) {
    return (spread * spread_factor >> 8) + 16 * floor;
  }

  /// A residual in sixteenths of its tolerance, up to `most`.
  static constexpr int relative(int residual, int tolerance, int most) {
    return smaller(16 * residual / tolerance, most);
  }

  /// Favours foreground that has not changed, and discounts a luma that keeps flickering here.
  static constexpr int history(Candidate candidate, int flicker_score, CellColor color, int noise) {
    const bool held = candidate.present && distance(color, candidate.color) <= noise;
    const bool flickers =
        flicker_score > flicker_threshold && magnitude(color.y - candidate.flicker_luma) <= noise;
    return (held ? 16 * held_weight : 0) -
           (flickers ? flicker_weight * ((flicker_score - flicker_threshold) >> 10) : 0);
  }
};

/// Averages the evidence over 3x3 cells.
struct PoolEvidence {
  Grid<Evidence> evidence, pooled;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    int bias = 0, context = 0, change = 0, luma_change = 0;
    around(evidence.size(), x, y, 1, [&](int /*i*/, int column, int row) {
      const Evidence near = evidence.at(column, row);
      bias += near.bias;
      context += near.context;
      change = larger(change, near.change);
      luma_change = larger(luma_change, near.luma_change);
    });
    Evidence own = evidence.at(x, y);
    // Blur and coarse chroma spread a change past an object's edge. The true edge is where the
    // change has fallen to half of its peak.
    const int bleed = bleed_weight * larger(change - 2 * own.change, 0) / (change + 8);
    own.bias = static_cast<std::int16_t>((bias + 3 * own.bias) / 12 - bleed);
    own.context = static_cast<std::int16_t>(context / 9);
    own.luma_change = static_cast<std::uint8_t>(luma_change);
    pooled.at(x, y) = own;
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
  Grid<Evidence> pooled;
  Grid<CellBias> biases;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    int context = 0;
    around(pooled.size(), x, y, 3,
           [&](int /*i*/, int column, int row) { context += pooled.at(column, row).context; });
    const Evidence own = pooled.at(x, y);
    biases.at(x, y) = {static_cast<std::int16_t>(smaller(own.bias + context / 9, max_bias)),
                       own.luma_change, own.sensitivity};
  }
};

}  // namespace cutwater::motion
