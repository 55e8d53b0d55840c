#pragma once

#include <vector>

#include "stages/privacy/people/detector.hpp"

namespace cutwater {

/// A part of a picture, as shares of it, and the size at which the detector sees that part.
struct DetectorTile {
  Box box;
  Size size;
};

/// The whole picture first. Then, for people who are too small in that, overlapping tiles at twice
/// the magnification, and so on until the detector sees nearly all of the picture's detail.
std::vector<DetectorTile> detector_tiles(Size picture, Ratio sample_aspect);

/// The likely people in one tile of a host picture, with boxes as shares of the whole picture.
std::vector<Detection> find_people(const PersonDetector& detector, const Picture& picture,
                                   const DetectorTile& tile);

}  // namespace cutwater
