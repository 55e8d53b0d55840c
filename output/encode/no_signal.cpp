#include "output/encode/no_signal.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace cutwater::output {
namespace {

constexpr std::array<std::string_view, 7> lettering{
    "#   #  ###      #### ###  ###  #   #  ###  #    ",
    "##  # #   #    #      #  #   # ##  # #   # #    ",
    "##  # #   #    #      #  #     ##  # #   # #    ",
    "# # # #   #     ###   #  # ### # # # ##### #    ",
    "#  ## #   #        #  #  #   # #  ## #   # #    ",
    "#  ## #   #        #  #  #   # #  ## #   # #    ",
    "#   #  ###     ####  ###  ###  #   # #   # #####",
};
constexpr int columns = lettering.front().size();
constexpr int rows = lettering.size();
constexpr std::uint8_t paper = 28;
constexpr std::uint8_t ink = 112;

void fill(const Plane& plane, std::uint8_t value) {
  for (int y = 0; y < plane.height; ++y) std::fill_n(plane.row(y), plane.width, value);
}

}  // namespace

Picture draw_no_signal(const StreamFormat& format) {
  BufferPool pool;
  const Size size = format.size;
  Picture picture =
      Picture{.color = format.color, .sample_aspect = format.sample_aspect.value_or(Ratio{})}
          .blank_like(pool, size);
  fill(picture.y, paper);
  fill(picture.cb, neutral_chroma);
  fill(picture.cr, neutral_chroma);

  const int dot = std::min(size.width / (2 * columns), size.height / (2 * rows));
  const int left = (size.width - dot * columns) / 2;
  const int top = (size.height - dot * rows) / 2;
  for (int y = 0; y < dot * rows; ++y) {
    for (int x = 0; x < dot * columns; ++x) {
      if (lettering.at(y / dot).at(x / dot) == '#') picture.y.at(left + x, top + y) = ink;
    }
  }
  return picture;
}

}  // namespace cutwater::output
