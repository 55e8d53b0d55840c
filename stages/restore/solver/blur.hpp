#pragma once

#include <algorithm>
#include <vector>

#include "stages/common/kernel.hpp"
#include "stages/restore/solver/team.hpp"

namespace cutwater::solver {

/// A correlation whose borders repeat the edge, as a matrix K, and its exact transpose.
///
/// K' is the flipped kernel with zeros beyond the border, except at the edge pixels. K read those
/// in place of all that lies outside, so they collect those weights too. Each combination of edges
/// therefore has a kernel of its own.
class Blur {
 public:
  /// The weights as a `Blur` takes them, to be put in the back end's memory.
  static std::vector<Quad> table_of(const Kernel<double>& kernel);

  Blur(Size window, const Quad* table)
      : table_(table),
        lead_(divide_up(window.width / 2, 4)),
        row_quads_(lead_ + window.width / 2 / 4 + 1),
        rows_(window.height) {}

  /// A quad of K v, with zeros past the end of the row.
  CUTWATER_PORTABLE Quad times(Vector v, int column, int y) const {
    return trimmed(correlate<repeating>(forward, v, column, y), column, v.width);
  }

  /// The same of K' v, for a `v` that has such zeros.
  CUTWATER_PORTABLE Quad transpose_times(Vector v, int column, int y) const {
    const int last = v.width - 1;
    const int row_edges = (y == 0 ? top : 0) | (y == v.height - 1 ? bottom : 0);
    Quad result = correlate<zero>(row_edges, v, column, y);
    const auto redo_edge = [&](int x) {
      const int edges = row_edges | (x == 0 ? left : 0) | (x == last ? right : 0);
      const Quad at_edge = correlate<zero>(edges, v, column, y);
      result = lanes([&](int i) { return i == x % 4 ? at_edge.at[i] : result.at[i]; });
    };
    if (column == 0) redo_edge(0);
    if (column == last / 4) redo_edge(last);
    return trimmed(result, column, v.width);
  }

 private:
  /// Indices into the table: the transpose's kernel for each set of edges, then K's own.
  static constexpr int left = 1, right = 2, top = 4, bottom = 8, forward = 16;

  enum Border { repeating, zero };

  template <Border border>
  CUTWATER_PORTABLE Quad correlate(int kernel, Vector v, int column, int y) const {
    const int first = column - lead_;
    if (first < 0 || first + row_quads_ >= v.width / 4) {
      return sum_rows<border>(kernel, row_quads_, v.height, y, [&](int i, int row) {
        if (border == zero) {
          return first + i >= 0 && 4 * (first + i) < v.width ? quad(v, first + i, row) : Quad{};
        }
        return lanes([&](int k) { return v.at(clamp(4 * (first + i) + k, 0, v.width - 1), row); });
      });
    }
    const auto inside = [&](int i, int row) { return (&quad(v, first, row))[i]; };
    // With a constant, the loop over a row of 3 to 7 weights unrolls.
    return row_quads_ == 2 ? sum_rows<border>(kernel, 2, v.height, y, inside)
                           : sum_rows<border>(kernel, row_quads_, v.height, y, inside);
  }

  /// `read(i, row)` gives the quad under the `i`th quad of a row of weights.
  template <Border border, class Read>
  CUTWATER_PORTABLE Quad sum_rows(int kernel, int row_quads, int height, int y, Read read) const {
    const int top_row = y - rows_ / 2;
    const int begin = border == zero ? std::max(-top_row, 0) : 0;
    const int end = border == zero ? std::min(height - top_row, rows_) : rows_;
    const Quad* weights = table_ + (kernel * rows_ + begin) * row_quads;
    Quad sum{};
    CUTWATER_NO_UNROLL
    for (int j = begin; j < end; ++j) {
      const int row = border == zero ? top_row + j : clamp(top_row + j, 0, height - 1);
      Quad first = read(0, row);
      for (int i = 1; i <= row_quads; ++i) {
        const Quad second = read(i, row);
        const auto [weight] = *weights++;
        sum = sum + weight[0] * first + weight[1] * straddle<1>(first, second) +
              weight[2] * straddle<2>(first, second) + weight[3] * straddle<3>(first, second);
        first = second;
      }
    }
    return sum;
  }

  const Quad* table_;
  int lead_;       ///< How many quads of a kernel's row lie before its middle weight.
  int row_quads_;  ///< How many it has in all, padded with zeros.
  int rows_;
};

/// K'K + damping I.
struct DampedNormal {
  Blur blur;
  float damping;
  Vector blurred;  ///< Scratch for K p.

  template <class Team>
  CUTWATER_PORTABLE float curvature(Team& team, Vector p) const {
    const auto term = [&](int column, int y) {
      const Quad sharp = quad(p, column, y);
      const Quad soft = quad(blurred, column, y) = blur.times(p, column, y);
      return Tally{dot(soft, soft) + damping * dot(sharp, sharp)};
    };
    return team.tally(quads(p.size()), term).sum;
  }

  CUTWATER_PORTABLE Quad times(Vector p, int column, int y) const {
    return blur.transpose_times(blurred, column, y) + damping * quad(p, column, y);
  }
};

}  // namespace cutwater::solver
