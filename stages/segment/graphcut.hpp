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

/// Compares by content, so that a reload notices a repainted file.
struct SharedStrokes {
  std::shared_ptr<const StrokeImage> image;

  bool operator==(const SharedStrokes& other) const;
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
  /// Pixels added around them, for what an earlier filter has smeared out of them.
  int ignore_margin = 0;

  /// `motion`: when what stays still joins the background. `Duration::max()` is never.
  std::optional<Duration> absorb_after;
  /// `motion`: whether frames carry the learned background on to a later stage.
  bool keep_empty_scene = false;

  /// `threshold`: the stored luma at which both labels cost the same, 0 to 255. Required.
  int level = 0;

  /// `strokes`: the image, read with the config so that a bad one is refused at once. Required.
  SharedStrokes strokes;

  static Graphcut read(const Setting& setting);
  StageProperties properties() const {
    return {.sets_mask = true, .learns_scene = model == Model::motion};
  }
  void link(const StagePosition& position);
  bool operator==(const Graphcut&) const = default;
};

}  // namespace cutwater
