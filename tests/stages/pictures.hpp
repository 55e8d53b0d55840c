#pragma once

#include <functional>
#include <initializer_list>
#include <vector>

#include <gtest/gtest.h>

#include "core/picture/frame.hpp"

/// Host pictures for tests to feed in and compare.
namespace cutwater::test {

using Painter = std::function<int(int x, int y)>;

OwnedPlane paint(Size size, const Painter& sample);
/// A plane written out as rows.
OwnedPlane plane_of(std::initializer_list<std::initializer_list<int>> rows);
OwnedPlane random_plane(Size size, unsigned seed);

/// Limited range and untagged, with neutral chroma.
Picture grey_picture(const OwnedPlane& luma);
Picture random_picture(Size size, unsigned seed);
/// The same samples with `padding` bytes of noise after each row, and no alignment.
Picture with_padding(const Picture& picture, int padding);

/// The pictures as a stream at `fps`.
std::vector<Frame> as_frames(const std::vector<Picture>& pictures, int fps = 25);

testing::AssertionResult same_samples(Plane actual, Plane expected, int tolerance = 0);
/// Compares the tags too.
testing::AssertionResult same_picture(const Picture& actual, const Picture& expected,
                                      int tolerance = 0);

}  // namespace cutwater::test
