#pragma once

#include "core/picture/picture.hpp"
#include "stages/segment/costs.hpp"

/// The two halves of `ignore`: models never see what the polygons hold, and the cut holds it as
/// background. In both, `ignored` is 255 inside the polygons.
namespace cutwater {

/// Copies a picture with the ignored pixels black. A call handles one run of two rows.
struct BlankIgnored {
  Planes from, to;
  Plane ignored;

  CUTWATER_PORTABLE void operator()(int run, int chroma_y) const {
    const int x = run * run_length;
    auto cb = load<run_length / 2>(from.cb, x / 2, chroma_y);
    auto cr = load<run_length / 2>(from.cr, x / 2, chroma_y);
    for (int y = 2 * chroma_y; y < smaller(2 * chroma_y + 2, ignored.height); ++y) {
      const PixelRun hidden = load<run_length>(ignored, x, y);
      PixelRun luma = load<run_length>(from.y, x, y);
      for (int i = 0; i < run_length; ++i) {
        if (hidden.at[i] == 0 || x + i >= ignored.width) continue;
        luma.at[i] = 0;
        cb.at[i / 2] = cr.at[i / 2] = neutral_chroma;
      }
      store(to.y, x, y, luma);
    }
    store(to.cb, x / 2, chroma_y, cb);
    store(to.cr, x / 2, chroma_y, cr);
  }
};

/// Fixes the ignored pixels as background. Their pairs cost the full smoothness, since the edge of
/// the blanked area is no edge of the scene.
struct HoldIgnored {
  CutGraph graph;
  Plane ignored;
  std::int16_t smoothness;

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const int x = run * run_length;
    const PairedRun hidden(ignored, x, y);
    overwrite(graph.bias, x, y, -decisive_bias, [&](int i) { return hidden[i]; });
    overwrite(graph.right, x, y, smoothness, [&](int i) { return hidden[i] | hidden.right(i); });
    overwrite(graph.down, x, y, smoothness, [&](int i) { return hidden[i] | hidden.below(i); });
  }

  template <class Where>
  CUTWATER_PORTABLE static void overwrite(const Grid<std::int16_t>& grid, int x, int y,
                                          std::int16_t cost, const Where& where) {
    int any = 0;
    for (int i = 0; i < run_length; ++i) any |= where(i);
    if (any == 0) return;
    auto costs = cost_run(grid, x, y);
    for (int i = 0; i < run_length; ++i) {
      if (where(i) != 0) costs.at[i] = cost;
    }
    cost_run(grid, x, y) = costs;
  }
};

}  // namespace cutwater
