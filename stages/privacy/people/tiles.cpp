#include "stages/privacy/people/tiles.hpp"

#include <algorithm>
#include <cmath>

#include "stages/privacy/boxes.hpp"

namespace cutwater {
namespace {

/// In the detector's pixels. It cuts off heads and invents people in much smaller images.
constexpr double tile_area = 640 * 480;
/// Anyone who is shorter than this lies whole in some tile. A taller one is found a level up.
constexpr double overlap = 80;
/// Tiles are split further while they shrink the picture by more than this.
constexpr double least_scale = 0.55;
/// A miss costs more than a needless cover, so this is well below the usual 0.9.
constexpr float least_score = 0.5F;

struct TileSpan {
  double from, to;
  int pixels;
};

/// Splits an axis that is `length` of the detector's pixels long.
std::vector<TileSpan> split(double length, int parts) {
  const double each = std::min((length + (parts - 1) * overlap) / parts, length);
  std::vector<TileSpan> spans;
  for (int i = 0; i < (each < length ? parts : 1); ++i) {
    const double start = i * (each - overlap);
    // The network's stride is 32.
    const int pixels = 32 * std::clamp<int>(std::lround(each / 32), 1, 64);
    spans.push_back({start / length, std::min((start + each) / length, 1.0), pixels});
  }
  return spans;
}

}  // namespace

std::vector<DetectorTile> detector_tiles(Size picture, Ratio sample_aspect) {
  const double width = picture.width * std::clamp(sample_aspect.value(), 0.25, 4.0);
  const double whole_scale = std::sqrt(tile_area / (width * picture.height));
  std::vector<DetectorTile> tiles;
  for (int parts = 1;; parts *= 2) {
    const double scale = whole_scale * parts;
    for (const TileSpan& rows : split(picture.height * scale, parts)) {
      for (const TileSpan& columns : split(width * scale, parts)) {
        tiles.push_back(
            {{columns.from, rows.from, columns.to, rows.to}, {columns.pixels, rows.pixels}});
      }
    }
    if (scale >= least_scale) return tiles;
  }
}

std::vector<Detection> find_people(const PersonDetector& detector, const Picture& picture,
                                   const DetectorTile& tile) {
  std::vector<Detection> people = detector.detect(to_rgb(picture, tile.box, tile.size));
  std::erase_if(people, [](const Detection& each) { return each.score < least_score; });
  for (Detection& person : people) person.box = within(tile.box, person.box);
  return people;
}

}  // namespace cutwater
