#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/picture/geometry.hpp"
#include "stages/stage.hpp"

namespace cutwater {

class StrokeImage;
struct RgbImage;

/// Compares by content, so that a reload notices a repainted file.
template <class Image>
struct SharedImage {
  std::shared_ptr<const Image> image;

  bool operator==(const SharedImage& other) const;
};

/// Sets the mask to the exact minimum cut of a model's costs, and leaves the picture.
struct Graphcut {
  static constexpr std::string_view name = "graphcut";

  enum class Model { motion, threshold, strokes };

  Model model = Model::motion;
  /// The cost of two neighbours with different labels, 0 to 1000. Each model has its own default.
  int smoothness = 110;
  /// Whether that cost falls at edges.
  bool contrast = true;
  /// Held as background. What lies inside has no effect on the mask.
  std::vector<Polygon> ignore;
  /// Set by `link`: whether some are redacted. They then widen by what earlier stages spread.
  bool ignores_redacted = false;

  /// `motion`: when what stays still joins the background. `Duration::max()` is never.
  std::optional<Duration> absorb_after;
  /// `motion`: whether frames carry the learned background on to a later stage.
  bool keep_empty_scene = false;
  /// `motion`: an image of the empty scene to start from, if any.
  SharedImage<RgbImage> background;
  /// `motion`, set by `link`: whether the mask hides people, and so needs an `ExtraCover`.
  bool guards_scene = false;
  /// `motion`, set by `link`: whether the person detector checks the learned scene.
  bool find_people = false;

  /// `threshold`: the stored luma at which both labels cost the same, 0 to 255. Required.
  int level = 0;

  /// `strokes`: the image, read with the config so that a bad one is refused at once. Required.
  SharedImage<StrokeImage> strokes;

  static Graphcut read(const Setting& setting);
  StageProperties properties() const {
    return {.sets_mask = true, .learns_scene = model == Model::motion, .finds_people = find_people};
  }
  void link(const StagePosition& position);
  bool operator==(const Graphcut&) const = default;
};

}  // namespace cutwater
