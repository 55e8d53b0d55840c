#pragma once

#include "core/models/motion_state.hpp"

/// From a picture and the motion model's background to the costs of a cut.
namespace cutwater::motion {

/// Averages a picture over cells of 2^`Shift` pixels a side.
template <int Shift>
struct Shrink {
  Planes picture;
  int black;
  Grid<Color> now;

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
  CUTWATER_PORTABLE static int mean(const Plane& plane, int cell_x, int cell_y) {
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

/// What a cell says of its own label.
struct alignas(8) Evidence {
  std::int16_t bias;
  std::int16_t context;
  std::uint8_t change;
  std::uint8_t luma_change;  ///< In sixteenths of the tolerance, up to 16.
  std::uint8_t sensitivity;  ///< 256 over the tolerance in grey levels.
};

struct Features {
  int luma, beyond, chroma, texture, kept, unrest, held, recent, ratio, sensitivity;
};

/// Weighs each cell against its background.
struct Compare {
  Grid<Color> now;
  Cells cells;
  const Scene* scene;
  Grid<Residuals> residuals;
  Grid<Evidence> evidence;
  Grid<Votes> votes;  ///< Cleared here for the learner, which saves a launch.

  CUTWATER_PORTABLE Features features(int x, int y) const {
    const Color color = now.at(x, y);
    const Mean mean = cells.mean.at(x, y);
    const Spread spread = cells.spread.at(x, y);
    const Visitor visitor = cells.visitor.at(x, y);

    int seen[9], usual[9];
    int seen_sum = 0, usual_sum = 0;
    const int columns[3] = {larger(x - 1, 0), x, smaller(x + 1, now.width - 1)};
    const int rows[3] = {larger(y - 1, 0), y, smaller(y + 1, now.height - 1)};
    CUTWATER_UNROLL
    for (int i = 0; i < 9; ++i) {
      seen_sum += seen[i] = 16 * now.at(columns[i % 3], rows[i / 3]).y;
      usual_sum += usual[i] = cells.mean.at(columns[i % 3], rows[i / 3]).y >> 4;
    }
    const int ratio = clamp(256 * (seen_sum + 576) / (usual_sum + 576), 96, 384);
    const int seen_mean = seen_sum / 9, usual_mean = usual_sum / 9;
    int texture = 0, pattern = 0;
    CUTWATER_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int expected = (usual[i] - usual_mean) * ratio >> 8;
      texture += magnitude(seen[i] - seen_mean - expected);
      pattern += magnitude(expected);
    }
    texture /= 9;
    pattern /= 9;

    const int lit = mean.lit(scene->gain) >> 4;
    const int change = 16 * color.y - lit;
    const auto tint_change = [&](int sample, int usual_sample) {
      const int tint = 16 * (sample - neutral_chroma);
      const int usual_tint = (usual_sample >> 4) - 16 * neutral_chroma;
      const int shaded = usual_tint * ratio >> 8;
      return magnitude(tint - clamp(tint, smaller(usual_tint, shaded), larger(usual_tint, shaded)));
    };
    const int chroma = tint_change(color.cb, mean.cb) + tint_change(color.cr, mean.cr);
    residuals.at(x, y) = {static_cast<std::uint16_t>(magnitude(change)),
                          static_cast<std::uint16_t>(chroma), static_cast<std::uint16_t>(texture)};

    const int factor = spread_factor * scene->shake;
    const auto tolerance = [&](int usual_residual, int floor) {
      return (usual_residual * factor >> 12) + 16 * floor;
    };
    const int luma_tolerance = tolerance(spread.luma, luma_floor);
    const int light_tolerance = lit * (change < 0 ? shadow_depth : glare_height) >> 8;
    const int texture_tolerance = tolerance(spread.texture, texture_floor);
    const bool unmoved = 16 * distance(color, visitor.color) <= luma_tolerance;
    return {.luma = 16 * magnitude(change) / luma_tolerance,
            .beyond = 16 * magnitude(change) / (luma_tolerance + light_tolerance),
            .chroma = 16 * chroma / tolerance(spread.chroma, chroma_floor),
            .texture = 16 * texture / texture_tolerance,
            .kept = 16 * larger(pattern - texture, 0) / (pattern + 32),
            .unrest = spread.unrest >> 11,
            .held = visitor.present && unmoved ? 16 : 0,
            .recent = visitor.present ? 16 : 0,
            .ratio = ratio / 2,
            .sensitivity = smaller(4096 / luma_tolerance, 255)};
  }

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    if (x < votes.width && y < votes.height) votes.at(x, y) = {};
    if (!scene->warm()) {
      evidence.at(x, y) = {.bias = static_cast<std::int16_t>(-w_base)};
      return;
    }
    const Features f = features(x, y);
    const int sum = w_luma * smaller(f.luma, 16) + w_beyond * smaller(f.beyond, beyond_cap) +
                    w_chroma * smaller(f.chroma, chroma_cap) + w_texture * smaller(f.texture, 24) -
                    w_kept * f.kept - w_unrest * f.unrest + w_held * f.held + w_recent * f.recent;
    const int context =
        c_luma * smaller(f.luma, 16) + c_texture * smaller(f.texture, 24) - c_kept * f.kept;
    const Residuals r = residuals.at(x, y);
    evidence.at(x, y) = {
        static_cast<std::int16_t>((sum >> 4) - w_base), static_cast<std::int16_t>(context >> 4),
        static_cast<std::uint8_t>(smaller((r.luma + 2 * r.chroma) >> 4, 255)),
        static_cast<std::uint8_t>(smaller(f.luma, 16)), static_cast<std::uint8_t>(f.sensitivity)};
  }
};

/// Averages the bias over 3x3 cells, and takes the largest luma change among them.
struct Pool {
  Grid<Evidence> evidence, pooled;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const int columns[3] = {larger(x - 1, 0), x, smaller(x + 1, evidence.width - 1)};
    const int rows[3] = {larger(y - 1, 0), y, smaller(y + 1, evidence.height - 1)};
    int bias = 0;
    int luma_change = 0, context = 0, change = 0;
    CUTWATER_UNROLL
    for (int i = 0; i < 9; ++i) {
      const Evidence near = evidence.at(columns[i % 3], rows[i / 3]);
      bias += near.bias;
      context += near.context;
      change = larger(change, near.change);
      luma_change = larger(luma_change, near.luma_change);
    }
    const Evidence own = evidence.at(x, y);
    const int bleed = w_bleed * larger(change - 2 * own.change, 0) / (change + 8);
    pooled.at(x, y) = {
        static_cast<std::int16_t>((bias * (16 - w_own) + 9 * w_own * own.bias) / 144 - bleed),
        static_cast<std::int16_t>(context / 9), 0, static_cast<std::uint8_t>(luma_change),
        own.sensitivity};
  }
};

struct Widen {
  Grid<Evidence> pooled, evidence;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const int columns[3] = {larger(x - 3, 0), x, smaller(x + 3, evidence.width - 1)};
    const int rows[3] = {larger(y - 3, 0), y, smaller(y + 3, evidence.height - 1)};
    int context = 0;
    CUTWATER_UNROLL
    for (int i = 0; i < 9; ++i) context += pooled.at(columns[i % 3], rows[i / 3]).context;
    Evidence own = pooled.at(x, y);
    own.bias = static_cast<std::int16_t>(smaller(own.bias + context / 9, most_bias));
    evidence.at(x, y) = own;
  }
};

/// Writes the graph: the cells' bias, interpolated, and sharpened by each pixel's own change.
template <int Shift>
struct WriteCosts {
  Plane luma, backdrop;
  int black;
  Grid<Evidence> evidence;
  const Scene* scene;
  GraphWriter writer;

  static constexpr int side = 1 << Shift;
  /// The cells under a run, and one more on either side.
  static constexpr int span = divide_up(run_length, side) + 2;

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const int x = run * run_length;
    const int first = (x >> Shift) - 1;
    // Weights are in half pixels, which is where the centres of cells lie.
    const int down = 2 * (y % side) + 1 - side;
    const int other_row = clamp((y >> Shift) + (down < 0 ? -1 : 1), 0, evidence.height - 1);
    Evidence cell[span];
    int column_bias[span];
    CUTWATER_UNROLL
    for (int i = 0; i < span; ++i) {
      const int column = clamp(first + i, 0, evidence.width - 1);
      cell[i] = evidence.at(column, y >> Shift);
      column_bias[i] = blend(cell[i].bias, evidence.at(column, other_row).bias, down);
    }

    const PairedRun seen(luma, x, y);
    const PairedRun usual(backdrop, x, y);
    const int gain = scene->gain;
    writer.write_run(x, y, [&](int i) {
      const int own = 1 + i / side;
      const int across = 2 * ((side > run_length ? x + i : i) % side) + 1 - side;
      const int other = across < 0 ? column_bias[own - 1] : column_bias[own + 1];
      const int bias = blend(column_bias[own], other, across) >> (2 * Shift + 2);
      const int change = magnitude(seen[i] - black - ((usual[i] - black) * gain >> 12));
      const int halo = larger(cell[own].luma_change - (change * cell[own].sensitivity >> 4), 0);
      return PixelCosts{(bias - (w_halo * halo >> 4)) * 2 / (2 + scale_bias * Shift),
                        new_edge(seen.step_right(i), usual.step_right(i)),
                        new_edge(seen.step_down(i), usual.step_down(i))};
    });
  }

  static constexpr int blend(int own, int other, int offset) {
    return own * 2 * side + (other - own) * magnitude(offset);
  }

  /// The part of a step in the picture that the background does not have.
  CUTWATER_PORTABLE static int new_edge(int seen, int usual) {
    return smaller(smaller(magnitude(seen), magnitude(seen - usual)) * (edge_gain + 8 * Shift) >> 4,
                   255);
  }
};

}  // namespace cutwater::motion
