#pragma once

#include <functional>
#include <optional>

#include "stages/segment/graphcut.hpp"
#include "stages/segment/ignore.hpp"
#include "stages/segment/seed.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// One frame's cut, as the step hands it to a model. It lasts for that frame.
template <class Context>
struct Segmentation {
  Context& context;
  Picture picture;  ///< Black inside the `ignore` polygons.
  Plane ignored;    ///< 255 inside them; its `data` is null if there are none.
  /// The same for the last frame, if the settings have changed them since.
  std::optional<Plane> ignored_before;
  std::int16_t smoothness;
  GraphWriter writer;
  Plane mask;
  /// What a model that starts to learn the scene may start from.
  std::function<std::optional<SceneSeed>()> seed;

  /// Calls `op(run, y)` for each run of `length` pixels, to fill the graph through `writer`, and
  /// then cuts the graph into `mask`.
  template <class Op>
  void cut(const Op& op, int length = run_length) {
    context.for_each(tiles(picture.size(), length), op);
    if (ignored.data != nullptr) {
      context.for_each(tiles(picture.size(), run_length),
                       HoldIgnored{writer.graph, ignored, smoothness});
    }
    context.cut(writer.graph, mask);
  }
};

/// A source of label costs, with whatever it has learned. Its step owns it.
template <class Context>
class MaskModel {
 public:
  virtual ~MaskModel() = default;

  /// Cuts at least once. `frame.mask` is marked as trusted unless the model replaces its state.
  virtual void segment(Segmentation<Context>& job, Frame& frame) = 0;
  /// Takes on new settings, if it can do so and keep what it has learned. `same_scene` is false if
  /// the earlier stages have changed too.
  virtual bool follow(const Graphcut& /*settings*/, bool /*same_scene*/) { return false; }
  /// After `segment`: the empty scene, if it learns one. Its chroma means nothing unless asked for.
  virtual Picture learned_scene(bool /*in_color*/, Context& /*context*/) { return {}; }
  /// Fills two planes, of any size, with that scene's chroma.
  virtual void sample_chroma(Plane /*cb*/, Plane /*cr*/, Context& /*context*/) {}
};

}  // namespace cutwater
