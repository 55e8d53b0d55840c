#pragma once

#include "core/picture/samples.hpp"

namespace cutwater {

/// Three ops in one launch: the chroma planes lie side by side below the luma plane.
template <class Op>
struct EachPlane {
  Op ops[3];
  Size luma, chroma;  ///< In tiles.

  CUTWATER_PORTABLE void operator()(int column, int y) const {
    const int plane = y < luma.height ? 0 : (column < chroma.width ? 1 : 2);
    if (plane == 0 && column >= luma.width) return;
    ops[plane](plane == 2 ? column - chroma.width : column, plane == 0 ? y : y - luma.height);
  }
};

/// Runs three ops, each call of which writes `Op::width` samples of a row of its plane `to`.
template <class Context, class Op>
void for_each_plane(Context& context, const Op& y, const Op& cb, const Op& cr) {
  const Size luma = tiles(y.to.size(), Op::width);
  const Size chroma = tiles(cb.to.size(), Op::width);
  context.for_each({2 * chroma.width, luma.height + chroma.height},
                   EachPlane<Op>{{y, cb, cr}, luma, chroma});
}

}  // namespace cutwater
