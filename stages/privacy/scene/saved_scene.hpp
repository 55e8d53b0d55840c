#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/picture/picture.hpp"
#include "stages/privacy/scene/held_places.hpp"

namespace cutwater {

/// A learned scene as it is kept between runs.
struct SavedScene {
  /// In host memory. The held places and the ignored polygons are blank.
  Picture picture;
  Box box;                     ///< The part of the source that it shows.
  std::uint64_t polygons = 0;  ///< A hash of the ignored polygons.
  int spread = 0;              ///< See `Frame::spread`.
  bool searched = false;       ///< Whether the person detector has checked it.
  std::vector<HeldPlace> places;
  std::uint64_t hidden = 0;  ///< A hash of what the config hid, which the store fills in.

  /// False if only the places are left.
  bool has_picture() const { return picture.size().area() > 0; }
  /// Sets the luma of the held places to 0, and their chroma to grey.
  void blank_places() const;

  /// `key` stands for the camera, so that a file of another is recognised.
  std::string encode(std::string_view key) const;
  /// None if the bytes are damaged, or of another key or version.
  static std::optional<SavedScene> decode(std::string_view bytes, std::string_view key);
};

}  // namespace cutwater
