#pragma once

#include <array>
#include <functional>

#include "core/picture/picture.hpp"

/// Colour conversion in floating point, straight from the standards.
namespace cutwater::test {

using Triple = std::array<double, 3>;

/// The colour that a player shows at a pixel, from 0 to 255. The border repeats the edge.
Triple rgb_at(const Picture& picture, int x, int y);

/// A picture with the size and tags of `like`, and the given colours.
Picture from_rgb(const Picture& like, const std::function<Triple(int x, int y)>& color);

/// `picture`, with the samples of `paint` at the chosen pixels, and in any chroma that they share.
Picture painted_over(const Picture& picture, const Picture& paint,
                     const std::function<bool(int x, int y)>& chosen);

Picture solid_like(const Picture& like, const Triple& color);

}  // namespace cutwater::test
