#pragma once

#include "stages/segment/motion/evidence.hpp"
#include "stages/segment/motion/learning.hpp"

/// The motion model's work at full resolution, for cells of 2^`Shift` pixels a side. Here the
/// background is a plain image.
namespace cutwater::motion {

/// Writes the graph: the cells' bias, interpolated, and sharpened by each pixel's own change.
template <int Shift>
struct MotionCosts {
  Planes picture;
  Plane background;
  int black;
  Grid<CellBias> biases;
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
    const int other_row = clamp((y >> Shift) + (down < 0 ? -1 : 1), 0, biases.height - 1);
    CellBias cell[span];
    int column_bias[span];
    CUTWATER_UNROLL
    for (int i = 0; i < span; ++i) {
      const int column = clamp(first + i, 0, biases.width - 1);
      cell[i] = biases.at(column, y >> Shift);
      column_bias[i] = blend(cell[i].bias, biases.at(column, other_row).bias, down);
    }

    const PairedRun seen(picture.y, x, y);
    const PairedRun usual(background, x, y);
    const PairedRun<run_length / 2> cb(picture.cb, x / 2, y / 2), cr(picture.cr, x / 2, y / 2);
    const int gain = scene->gain;
    writer.write_run(x, y, [&](int i) {
      const int own = 1 + i / side;
      const int across = 2 * ((side > run_length ? x + i : i) % side) + 1 - side;
      const int other = across < 0 ? column_bias[own - 1] : column_bias[own + 1];
      const int bias = blend(column_bias[own], other, across) >> (2 * Shift + 2);
      const int change = magnitude(seen[i] - black - ((usual[i] - black) * gain >> 12));
      // A pixel that has not changed, next to a cell that has, lies outside the object.
      const int halo = larger(cell[own].luma_change - (change * cell[own].sensitivity >> 4), 0);
      // Only odd pixels have a neighbour with another chroma sample.
      const int j = i / 2;
      const int tint_right = i % 2 * (magnitude(cb.step_right(j)) + magnitude(cr.step_right(j)));
      const int tint_down = y % 2 * (magnitude(cb.step_down(j)) + magnitude(cr.step_down(j)));
      return PixelCosts{per_pixel(bias - (halo_weight * halo >> 4)),
                        new_edge(seen.step_right(i), usual.step_right(i), tint_right),
                        new_edge(seen.step_down(i), usual.step_down(i), tint_down)};
    });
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
template <int Shift>
struct UpdateBackground {
  Planes picture, background;
  Planes copy;  ///< Gets the result too, unless its planes are null.
  int black;
  Grid<ImageUpdate> updates;
  Grid<Mean> mean;
  const Scene* scene;
  int dither;  ///< Below `rate_one`. It varies, so that steps under one grey level add up.

  CUTWATER_PORTABLE void operator()(int run, int chroma_y) const {
    const int x = run * run_length;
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
    constexpr int length = run_length / Subsampling;
    const Samples<length> seen = load<length>(picture.*plane, x, y);
    Samples<length> usual = load<length>(background.*plane, x, y);
    const int cell_y = y * Subsampling >> Shift;
    const int blend_rate = scene->mean_rate;
    CUTWATER_UNROLL
    for (int i = 0; i < length; ++i) {
      const int cell_x =
          smaller((x * Subsampling >> Shift) + (i * Subsampling >> Shift), updates.width - 1);
      const ImageUpdate action = updates.at(cell_x, cell_y);
      const int rate = action == ImageUpdate::blend  ? blend_rate
                       : action == ImageUpdate::copy ? rate_one
                                                     : 0;
      usual.at[i] += ((seen.at[i] - usual.at[i]) * rate + dither) >> 14;
      if (action == ImageUpdate::flat)
        usual.at[i] = static_cast<std::uint8_t>(flat(mean.at(cell_x, cell_y)));
    }
    store(background.*plane, x, y, usual);
    if (copy.y.data != nullptr) store(copy.*plane, x, y, usual);
  }
};

}  // namespace cutwater::motion
