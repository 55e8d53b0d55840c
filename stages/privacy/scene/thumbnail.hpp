#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/picture/geometry.hpp"
#include "stages/privacy/scene/sample_color.hpp"

namespace cutwater {

/// What is known of one small part of the picture.
struct ThumbnailSample {
  enum class State : std::uint8_t {
    clear,
    covered,   ///< It is foreground, or has changed faintly.
    absorbed,  ///< The model has learned what was covered here.
  };

  std::uint8_t picture;  ///< The frame's luma, from black.
  SampleColor scene;     ///< What the model has learned.
  SampleColor vacant;    ///< The same when the sample was last `clear`.
  bool foreground;
  bool was_foreground;  ///< At any time since it was last `clear`.
  State state;

  bool differs_only_in_color() const {
    return differs(scene, vacant) && !differs(scene.luma, vacant.luma) &&
           !differs(picture, vacant.luma);
  }
};

/// A frame, its mask and the learned scene, small enough to read back several times a second.
struct Thumbnail {
  static constexpr int columns = 160, rows = 120;
  static constexpr Size size{columns, rows};
  /// Luma on a fixed grid over some box, whatever that box's size.
  using Patch = std::array<float, 20 * 20>;
  /// The indices of some samples that lie together.
  using Region = std::vector<int>;

  Box box;  ///< The part of the source that it shows.
  std::vector<ThumbnailSample> samples = std::vector<ThumbnailSample>(size.area());

  /// Boxes are in source coordinates.
  Patch picture_in(const Box& part) const;
  Patch scene_in(const Box& part) const;
  double foreground_share(const Box& part) const;

  /// The connected parts of what is absorbed. What differs only in colour makes parts of its own,
  /// so that someone faint is not judged together with a coloured light beside them.
  std::vector<Region> absorbed_regions() const;
  Box box_around(const Region& region) const;
  /// The same for another crop. What this one does not show is black and clear.
  Thumbnail moved_to(const Box& other) const;
};

/// The correlation of two patterns of luma, from -1 to 1, which a change of brightness leaves as it
/// is. Two flat ones count as alike.
double likeness(std::span<const float> a, std::span<const float> b);

}  // namespace cutwater
