#pragma once

#include "stages/segment/motion/evidence.hpp"
#include "stages/segment/motion/learning.hpp"

/// The motion model's work at full resolution, for cells of 2^`Shift` pixels a side. Here the
/// background is a plain image. A call handles `Length` pixels of a row, in simple loops over
/// arrays, which a GPU unrolls and a CPU vectorises.
namespace cutwater::motion {

/// Writes the graph: the cells' bias, interpolated, and sharpened by each pixel's own change.
template <int Shift, int Length>
struct MotionCosts {
  Planes picture;
  Plane background;
  Grid<CellBias> biases;
  GraphWriter writer;

  static constexpr int side = 1 << Shift;
  /// The cells under a run, and how many of its pixels each has.
  static constexpr int cells = divide_up(Length, side), cell_width = Length / cells;

  /// What the cells say about each pixel of a run.
  struct CellValues {
    std::int16_t bias[Length];
    std::uint8_t luma_change[Length], sensitivity[Length];
  };

  /// The steps in chroma from each pixel of a run to its neighbours.
  struct ChromaSteps {
    std::int16_t right[Length], down[Length];
  };

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const int x = run * Length;
    const CellValues cell = cell_values(x, y);
    const ChromaSteps tint = chroma_steps(x, y);
    const PairedRun<Length> seen(picture.y, x, y), usual(background, x, y);
    writer.write_run<Length>(x, y, [&](int i) {
      const int change = magnitude(seen[i] - usual[i]);
      // A pixel that has not changed, next to a cell that has, lies outside the object.
      const int halo = larger(cell.luma_change[i] - (change * cell.sensitivity[i] >> 4), 0);
      return PixelCosts{per_pixel(cell.bias[i] - (halo_weight * halo >> 4)),
                        new_edge(seen.step_right(i), usual.step_right(i), tint.right[i]),
                        new_edge(seen.step_down(i), usual.step_down(i), tint.down[i])};
    });
  }

  CUTWATER_PORTABLE CellValues cell_values(int x, int y) const {
    // Weights are in half pixels, which is where the centres of cells lie.
    const int down = 2 * (y % side) + 1 - side;
    const int other_row = clamp((y >> Shift) + (down < 0 ? -1 : 1), 0, biases.height - 1);
    // There is one more cell on either side.
    int column_bias[cells + 2];
    std::uint8_t luma_change[cells + 2], sensitivity[cells + 2];
    CUTWATER_UNROLL
    for (int c = 0; c < cells + 2; ++c) {
      const int column = clamp((x >> Shift) - 1 + c, 0, biases.width - 1);
      const CellBias cell = biases.at(column, y >> Shift);
      column_bias[c] = blend(cell.bias, biases.at(column, other_row).bias, down);
      luma_change[c] = cell.luma_change;
      sensitivity[c] = cell.sensitivity;
    }
    CellValues values;
    CUTWATER_VECTORIZE
    for (int c = 0; c < cells; ++c) {
      CUTWATER_UNROLL
      for (int k = 0; k < cell_width; ++k) {
        const int i = c * cell_width + k;
        const int across = 2 * (side > Length ? x % side + k : k) + 1 - side;
        const int other = across < 0 ? column_bias[c] : column_bias[c + 2];
        values.bias[i] =
            static_cast<std::int16_t>(blend(column_bias[c + 1], other, across) >> (2 * Shift + 2));
        values.luma_change[i] = luma_change[c + 1];
        values.sensitivity[i] = sensitivity[c + 1];
      }
    }
    return values;
  }

  /// Only odd pixels have a neighbour with another chroma sample.
  CUTWATER_PORTABLE ChromaSteps chroma_steps(int x, int y) const {
    const PairedRun<Length / 2> cb(picture.cb, x / 2, y / 2), cr(picture.cr, x / 2, y / 2);
    ChromaSteps steps;
    CUTWATER_UNROLL
    for (int j = 0; j < Length / 2; ++j) {
      const int right = magnitude(cb.step_right(j)) + magnitude(cr.step_right(j));
      const int down = y % 2 * (magnitude(cb.step_down(j)) + magnitude(cr.step_down(j)));
      steps.right[2 * j] = 0;
      steps.right[2 * j + 1] = static_cast<std::int16_t>(right);
      steps.down[2 * j] = steps.down[2 * j + 1] = static_cast<std::int16_t>(down);
    }
    return steps;
  }

  /// The bias shrinks as the resolution grows, so that smoothness has a similar effect. It shrinks
  /// less than in proportion, because a cut is slow when smoothness far outweighs the bias.
  static constexpr int per_pixel(int bias) {
    return (bias - small_pixel_weight * smaller(Shift, 2)) * 2 / (2 + Shift);
  }

  static constexpr int blend(int own, int other, int offset) {
    return own * 2 * side + (other - own) * magnitude(offset);
  }

  /// The part of a step in luma that the background does not have, or else the step in chroma.
  static constexpr int new_edge(int seen, int usual, int tint) {
    const int luma = smaller(magnitude(seen), magnitude(seen - usual));
    return smaller(larger(luma, tint) * (2 + Shift) / 2, 255);
  }
};

/// Applies each cell's `ImageUpdate` to the background image. A call takes one run of two rows.
template <int Shift, int Length>
struct UpdateBackground {
  Planes picture, background;
  Planes copy;  ///< Gets the result too, unless its planes are null.
  int black;
  Grid<ImageUpdate> updates;
  PackedGrid<Mean> mean;
  const Scene* scene;
  int dither;  ///< Below `rate_one`. It varies, so that steps under one grey level add up.

  CUTWATER_PORTABLE void operator()(int run, int chroma_y) const {
    const int x = run * Length;
    const auto luma = [&](const Mean& cell) { return smaller(whole_levels(cell.y) + black, 255); };
    for (int y = 2 * chroma_y; y < smaller(2 * chroma_y + 2, picture.y.height); ++y) {
      update<1>(&Planes::y, x, y, luma);
    }
    if (copy.y.data == nullptr) return;  // The costs need only luma.
    update<2>(&Planes::cb, x / 2, chroma_y, [](const Mean& cell) { return whole_levels(cell.cb); });
    update<2>(&Planes::cr, x / 2, chroma_y, [](const Mean& cell) { return whole_levels(cell.cr); });
  }

  template <int Subsampling, class Flat>
  CUTWATER_PORTABLE void update(Plane Planes::* plane, int x, int y, const Flat& flat) const {
    constexpr int length = Length / Subsampling;
    constexpr int cell_width = clamp((1 << Shift) / Subsampling, 1, length);
    const int first = x * Subsampling >> Shift, cell_y = y * Subsampling >> Shift;
    // Past the row's end this is padding, whose samples do not matter.
    constexpr int pitch = larger(Subsampling >> Shift, 1);
    const ImageUpdate* const actions = &updates.at(first, cell_y);
    const int blend_rate = scene->mean_rate;
    std::int16_t rates[length];
    int flat_cells = 0;
    CUTWATER_VECTORIZE
    for (int c = 0; c < length / cell_width; ++c) {
      const ImageUpdate action = actions[c * pitch];
      const int rate = int{action == ImageUpdate::blend} * blend_rate +
                       int{action == ImageUpdate::copy} * rate_one;
      flat_cells += action == ImageUpdate::flat ? 1 : 0;
      CUTWATER_UNROLL
      for (int k = 0; k < cell_width; ++k)
        rates[c * cell_width + k] = static_cast<std::int16_t>(rate);
    }

    const Samples<length> seen = load<length>(picture.*plane, x, y);
    Samples<length> usual = load<length>(background.*plane, x, y);
    CUTWATER_UNROLL
    for (int i = 0; i < length; ++i)
      usual.at[i] += ((seen.at[i] - usual.at[i]) * rates[i] + dither) >> 14;
    if (flat_cells > 0) {
      CUTWATER_UNROLL
      for (int i = 0; i < length; ++i) {
        const int cell = i / cell_width * pitch;
        if (actions[cell] == ImageUpdate::flat)
          usual.at[i] = static_cast<std::uint8_t>(flat(mean.at(first + cell, cell_y)));
      }
    }
    store(background.*plane, x, y, usual);
    if (copy.y.data != nullptr) store(copy.*plane, x, y, usual);
  }
};

}  // namespace cutwater::motion
