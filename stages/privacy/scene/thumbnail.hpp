#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/picture/geometry.hpp"

namespace cutwater {

/// What is known of one small part of the picture. Luma counts from black.
struct ThumbnailSample {
  enum class State : std::uint8_t {
    clear,
    covered,   ///< It is foreground, or has changed faintly.
    absorbed,  ///< The model has learned what was covered here.
  };

  std::uint8_t picture, scene;  ///< The luma of the frame and of the learned scene.
  std::uint8_t vacant;          ///< The scene's luma when the sample was last `clear`.
  bool foreground;
  bool was_foreground;  ///< At any time since it was last `clear`.
  State state;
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
  Patch picture_in(const Box& part) const { return patch(part, &ThumbnailSample::picture); }
  Patch scene_in(const Box& part) const { return patch(part, &ThumbnailSample::scene); }
  double foreground_share(const Box& part) const;

  /// The connected parts of what is absorbed.
  std::vector<Region> absorbed_regions() const;
  Box box_around(const Region& region) const;
  /// The same for another crop. What this one does not show is black and clear.
  Thumbnail moved_to(const Box& other) const;

 private:
  Patch patch(const Box& part, std::uint8_t ThumbnailSample::* luma) const;
};

/// The correlation of two patterns of luma, from -1 to 1, which a change of brightness leaves as it
/// is. Two flat ones count as alike.
double likeness(std::span<const float> a, std::span<const float> b);

}  // namespace cutwater
