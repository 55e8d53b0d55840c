#pragma once

#include <functional>
#include <vector>

#include "core/picture/frame.hpp"

/// Made-up footage from a fixed camera, in which the truth is known.
namespace cutwater::test {

struct Tone {
  int y, cb = 128, cr = 128;
};

/// What the camera sees at a point and a time in seconds.
using Script = std::function<Tone(Point at, double seconds)>;

struct FootageOptions {
  Size size{160, 120};
  int fps = 5;
  int noise = 2;  ///< The most that it adds to or takes from a luma sample.
};

/// Coloured panels with a fine pattern on them.
Tone wall(Point at);
/// Dark blue, with stripes.
Tone coat(Point at);

bool inside(Point at, const Box& box);

/// The wall, with someone in a coat wherever `where` says. An empty box is nobody.
Script wall_with(const std::function<Box(double seconds)>& where);
inline constexpr Box nobody{0, 0, 0, 0};

std::vector<Frame> film(const Script& script, double seconds, const FootageOptions& camera = {});

/// The share of `box` that is foreground.
double coverage(Plane mask, const Box& box = {});
/// The mask's F-measure, if `box` is the truth.
double f_measure(Plane mask, const Box& box);

}  // namespace cutwater::test
