#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/picture/grid.hpp"

namespace cutwater {

struct ThumbnailSample {
  std::uint8_t picture, scene;  ///< The luma of the frame and of the learned scene, from black.
  bool foreground;
};

/// A frame, its mask and the learned scene, small enough to read back several times a second.
struct Thumbnail {
  static constexpr Size size{160, 120};
  /// Luma on a fixed grid over some box, whatever that box's size.
  using Patch = std::array<float, 20 * 20>;

  Box box;  ///< The part of the source that it shows.
  std::vector<ThumbnailSample> samples;

  /// Boxes are in source coordinates.
  Patch picture_in(const Box& part) const { return patch(part, &ThumbnailSample::picture); }
  Patch scene_in(const Box& part) const { return patch(part, &ThumbnailSample::scene); }
  double foreground_share(const Box& part) const;
  /// Whether something of the size of a small person has joined or left the learned scene.
  bool scene_differs_from(const Thumbnail& earlier) const;
  /// A box around each connected part of the foreground.
  std::vector<Box> foreground_boxes() const;

 private:
  Patch patch(const Box& part, std::uint8_t ThumbnailSample::* luma) const;
};

/// The correlation of two patches, from -1 to 1, which a change of brightness leaves as it is.
/// Two patches without any pattern count as alike.
double likeness(const Thumbnail::Patch& a, const Thumbnail::Patch& b);

/// Makes each of a thumbnail's samples from four pixels.
struct SampleThumbnail {
  Plane picture, scene, mask;
  int black;
  ThumbnailSample* samples;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    constexpr int columns = Thumbnail::size.width, rows = Thumbnail::size.height;
    int seen = 0, learned = 0, marked = 0;
    for (int i = 0; i < 4; ++i) {
      const int x = (4 * column + 1 + i % 2 * 2) * picture.width / (4 * columns);
      const int y = (4 * row + 1 + i / 2 * 2) * picture.height / (4 * rows);
      seen += picture.at(x, y);
      learned += scene.at(x, y);
      marked |= mask.at(x, y);
    }
    samples[row * columns + column] = {static_cast<std::uint8_t>(std::max(seen / 4 - black, 0)),
                                       static_cast<std::uint8_t>(std::max(learned / 4 - black, 0)),
                                       marked != 0};
  }
};

}  // namespace cutwater
