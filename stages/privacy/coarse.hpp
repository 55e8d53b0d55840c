#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "stages/common/polygon_plane.hpp"
#include "stages/common/repaint.hpp"

/// Paints that show nothing of a picture but the means of large blocks. Unlike a blur by
/// convolution, they leave no finer detail for anyone to recover.
namespace cutwater {

/// The side of a block in pixels: a multiple of `paint_run`, and at least a 24th of the source's
/// longer side. A crop does not make the blocks finer, since it does not make a face smaller.
inline int block_side(const Viewport& viewport) {
  const Point first = viewport.to_pixels({0, 0});
  const Point last = viewport.to_pixels({1, 1});
  const double longer = std::max(last.x - first.x, last.y - first.y);
  const double side = std::clamp<double>(std::round(longer / 24), 1, max_picture_side / 4.0);
  return round_up(static_cast<int>(side), paint_run);
}

/// A sum or a mean for each plane.
template <class T>
struct alignas(4 * sizeof(T)) PerPlane {
  T at[3];
};

/// Sums a cell of 16 by 16 pixels.
struct SumCell {
  Planes picture;
  Grid<PerPlane<std::uint16_t>> sums;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    sums.at(column, row) = {{sum<paint_run>(picture.y, column, row),
                             sum<paint_run / 2>(picture.cb, column, row),
                             sum<paint_run / 2>(picture.cr, column, row)}};
  }

  template <int N>
  static CUTWATER_PORTABLE std::uint16_t sum(Plane plane, int column, int row) {
    Words<N> pairs{};  // Each word has two sums of 16 bits.
    const auto add = [&](const Words<N>& words) {
      CUTWATER_VECTORIZE
      for (int k = 0; k < N / 4; ++k)
        pairs.at[k] += (words.at[k] & 0x00ff00ffU) + (words.at[k] >> 8 & 0x00ff00ffU);
    };
    if ((column + 1) * N <= plane.width) {
      CUTWATER_UNROLL
      for (int j = 0; j < N; ++j)
        add(load_words<N>(plane, column * N, std::min(row * N + j, plane.height - 1)));
    } else {
      CUTWATER_NO_UNROLL
      for (int j = 0; j < N; ++j) add(as_words(gather<N>(plane, column * N, row * N + j)));
    }
    std::uint32_t pair = 0;
    for (const std::uint32_t word : pairs.at) pair += word;
    return static_cast<std::uint16_t>(pair + (pair >> 16));
  }
};

struct BlockMeans {
  Grid<PerPlane<std::uint8_t>> means;
  int side;

  /// The side in a plane's own samples, if it is handled `N` at a time.
  template <int N>
  CUTWATER_PORTABLE int side_for() const {
    return side / (paint_run / N);
  }
};

/// A block that the picture's edge would cut short moves inwards instead: the mean of a sliver
/// would show finer detail.
struct AverageCells {
  Grid<PerPlane<std::uint16_t>> sums;
  BlockMeans blocks;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    const int columns = std::min(blocks.side / paint_run, sums.width);
    const int rows = std::min(blocks.side / paint_run, sums.height);
    const int left = std::min(column * columns, sums.width - columns);
    const int top = std::min(row * rows, sums.height - rows);
    int total[3]{};
    for (int y = top; y < top + rows; ++y) {
      for (int x = left; x < left + columns; ++x) {
        const PerPlane<std::uint16_t> cell = sums.at(x, y);
        for (int plane = 0; plane < 3; ++plane) total[plane] += cell.at[plane];
      }
    }
    for (int plane = 0; plane < 3; ++plane) {
      const int count = columns * rows * paint_run * paint_run / (plane == 0 ? 1 : 4);
      blocks.means.at(column, row).at[plane] = (total[plane] + count / 2) / count;
    }
  }
};

/// What is inside `left_out` counts as grey.
template <class Context>
BlockMeans block_means(const Frame& frame, PolygonPlane& left_out, Context& context) {
  const Plane inside = left_out.at(frame.viewport(), frame.spread, context);
  const Solid grey{{128, neutral_chroma, neutral_chroma}};
  const Picture picture = inside.data == nullptr
                              ? frame.picture
                              : repainted(context, frame.picture, Inside{inside}, grey);
  const Size size = frame.picture.size();
  const int side = block_side(frame.viewport());
  const auto sums =
      context.template new_grid<PerPlane<std::uint16_t>>(tiles(size, paint_run, paint_run));
  const BlockMeans blocks{
      context.template new_grid<PerPlane<std::uint8_t>>(tiles(size, side, side)), side};
  context.for_each(sums.size(), SumCell{picture.planes(), sums});
  context.for_each(blocks.means.size(), AverageCells{sums, blocks});
  return blocks;
}

/// Paints each block with its mean.
struct Mosaic {
  BlockMeans blocks;

  template <int N>
  CUTWATER_PORTABLE Words<N> operator()(int plane, int x, int y, Words<N> /*samples*/) const {
    const int side = blocks.side_for<N>();
    return repeated<N>(blocks.means.at(x / side, y / side).at[plane]);
  }
};

/// Paints a quadratic B-spline that has the blocks' means as its control points.
struct SplineBlur {
  static constexpr int bits = 11;

  BlockMeans blocks;

  template <int N>
  CUTWATER_PORTABLE Words<N> operator()(int plane, int x, int y, Words<N> /*samples*/) const {
    const int side = blocks.side_for<N>();
    const int half_step = (1 << 29) / side;
    const auto position = [&](int offset) { return (2 * offset + 1) * half_step >> (30 - bits); };
    int columns[3];
    CUTWATER_UNROLL
    for (int i = 0; i < 3; ++i) {
      const auto mean = [&](int j) {
        return blocks.means.clamped(x / side + i - 1, y / side + j).at[plane];
      };
      columns[i] = spline(mean(-1), mean(0), mean(1), position(y % side));
    }
    Samples<N> samples;
    CUTWATER_UNROLL
    for (int i = 0; i < N; ++i) {
      const int value = spline(columns[0], columns[1], columns[2], position(x % side + i));
      samples.at[i] = (value + (1 << (2 * bits - 1))) >> 2 * bits;
    }
    return as_words(samples);
  }

  /// The value `t` of the way through the middle block. Both have `bits` more fractional bits.
  static CUTWATER_PORTABLE int spline(int before, int middle, int after, int t) {
    const int rest = (1 << bits) - t;
    return (middle << bits) + (before - middle) * (rest * rest >> (bits + 1)) +
           (after - middle) * (t * t >> (bits + 1));
  }
};

}  // namespace cutwater
