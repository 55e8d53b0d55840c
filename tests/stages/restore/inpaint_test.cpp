#include <fmt/core.h>

#include "core/picture/polygon.hpp"
#include "tests/stages/restore/direct_solve.hpp"
#include "tests/stages/restore/restoration.hpp"

namespace cutwater::test {
namespace {

std::string rectangle(double x0, double y0, double x1, double y1) {
  return fmt::format("[[{0}, {1}], [{2}, {1}], [{2}, {3}], [{0}, {3}]]", x0, y0, x1, y1);
}

std::string inpaint(const std::string& polygons) {
  return fmt::format("inpaint: {{polygons: [{}]}}", polygons);
}

std::string listed(const std::string& stages) { return "[" + stages + "]"; }

const std::string arrow = "[[0.1, 0.1], [0.9, 0.3], [0.5, 0.4], [0.6, 0.9]]";

/// Each sample of a hole is the mean of its four neighbours; with none outside, all are grey.
Field direct_fill(Plane plane, Plane holes) {
  Field field(plane);
  Matrix matrix;
  std::vector<double> known = field.values;
  bool has_border = false;
  for_each_position(field.size, [&](int x, int y) {
    const int here = field.index(x, y);
    if (holes.at(x, y) == 0) {
      has_border = true;
      matrix.push_back({here, here, 1});
      return;
    }
    known[here] = 0;
    for (const auto& [i, j] : {std::pair{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
      matrix.push_back({here, here, 1});
      if (holes.clamped(i, j) == 0) {
        known[here] += plane.clamped(i, j);
      } else {
        matrix.push_back({here, field.index(i, j), -1});
      }
    }
  });
  field.values = has_border ? solve_directly(matrix, known) : std::vector(known.size(), 128.0);
  return field;
}

OwnedPlane holes_of(const std::string& polygons, const Viewport& viewport) {
  return rasterize_centres(std::get<Inpaint>(stages_from(listed(inpaint(polygons)))[0]).polygons,
                           viewport);
}

OwnedPlane chroma_of(Plane holes) {
  return paint(chroma_size(holes.size()), [&](int x, int y) {
    return holes.clamped(2 * x, 2 * y) | holes.clamped(2 * x + 1, 2 * y) |
           holes.clamped(2 * x, 2 * y + 1) | holes.clamped(2 * x + 1, 2 * y + 1);
  });
}

Reference solved_directly(const std::string& polygons, const Box& shown = {}) {
  return [=](Picture picture) {
    const OwnedPlane holes = holes_of(polygons, {picture.size(), shown});
    picture.y = direct_fill(picture.y, holes).rounded();
    picture.cb = direct_fill(picture.cb, chroma_of(holes)).rounded();
    picture.cr = direct_fill(picture.cr, chroma_of(holes)).rounded();
    return Outcome{picture};
  };
}

/// `inside` in the holes, and `outside` elsewhere.
Picture spliced(const Picture& inside, Picture outside, const OwnedPlane& holes) {
  for (const auto member : {&Picture::y, &Picture::cb, &Picture::cr}) {
    const OwnedPlane where = member == &Picture::y ? holes : chroma_of(holes);
    outside.*member = paint(where.size(), [&](int x, int y) {
      return ((where.at(x, y) != 0 ? inside : outside).*member).at(x, y);
    });
  }
  return outside;
}

CUTWATER_STAGE_SUITE(InpaintTest);

TEST_P(InpaintTest, DrawsARampAcrossAGap) {
  const Picture picture = grey_picture(plane_of({{7, 10, 255, 0, 255, 0, 60, 9}}));
  EXPECT_TRUE(same_samples(run(listed(inpaint(rectangle(0.25, 0, 0.75, 1))), picture).picture.y,
                           plane_of({{7, 10, 20, 30, 40, 50, 60, 9}})));
}

TEST_P(InpaintTest, FillsThePixelsWhoseCentresAreInside) {
  const Picture picture = grey_picture(plane_of({{0, 10, 255, 0, 40, 90, 255, 70}}));
  EXPECT_TRUE(same_samples(run(listed(inpaint(rectangle(0.2, 0, 0.55, 1))), picture).picture.y,
                           plane_of({{0, 10, 20, 30, 40, 90, 255, 70}})));
}

TEST_P(InpaintTest, MatchesADirectSolve) {
  for (const std::string& polygons :
       {arrow, rectangle(0, 0, 0.4, 0.2) + ", " + rectangle(0.7, 0.6, 1, 1),
        rectangle(0, 0, 0.98, 1), arrow + ", [[0, 0.99], [1, 0], [0, 1]]"}) {
    check(listed(inpaint(polygons)), solved_directly(polygons), 1, {203, 131});
  }
}

TEST_P(InpaintTest, IsWithinOneOfRealArithmeticOnFootage) {
  const Picture picture = car_park();
  for (const std::string& polygon : {rectangle(0.2, 0.2, 0.72, 0.38), rectangle(0.5, 0.7, 1, 1)}) {
    const Field exact = direct_fill(picture.y, holes_of(polygon, {picture.size()}));
    EXPECT_LT(exact.worst_error_of(run(listed(inpaint(polygon)), picture).picture.y), 1);
  }
}

TEST_P(InpaintTest, NeitherChangesTheOutsideNorLooksAtTheInside) {
  const Picture picture = random_picture({131, 77}, 1);
  const OwnedPlane holes = holes_of(arrow, {picture.size()});
  const Picture filled = run(listed(inpaint(arrow)), picture).picture;
  EXPECT_TRUE(same_picture(filled, spliced(filled, picture, holes)));

  const Picture with_logo = spliced(random_picture(picture.size(), 2), picture, holes);
  EXPECT_TRUE(same_picture(run(listed(inpaint(arrow)), with_logo).picture, filled));
}

TEST_P(InpaintTest, IterationsHardlyGrowWithTheRegion) {
  const Picture picture = car_park();
  for (const double side : {0.04, 0.1, 0.3, 0.9}) {
    const std::string square = rectangle(0.05, 0.05, 0.05 + side, 0.05 + side);
    const Solve solve = run(listed(inpaint(square)), picture).solves.at(0);
    EXPECT_TRUE(solve.converged);
    EXPECT_THAT(solve.iterations, testing::AllOf(testing::Ge(3), testing::Le(9))) << side;
  }
}

TEST_P(InpaintTest, StartsFromTheLastFrame) {
  const Picture picture = random_picture({131, 77}, 1);
  const auto outcomes = run(stages_from(listed(inpaint(arrow))), as_frames({picture, picture}));
  EXPECT_GT(outcomes[0].solves.at(0).iterations, 0);
  EXPECT_EQ(outcomes[1].solves.at(0).iterations, 0);
  EXPECT_TRUE(same_picture(outcomes[1].picture, outcomes[0].picture));
}

TEST_P(InpaintTest, FollowsCropAndScale) {
  const Picture picture = random_picture({128, 96}, 1);
  const std::string resize = "crop: {box: [0.25, 0.25, 0.75, 1]}, scale: {width: 90}";
  const Picture resized = run(listed(resize), picture).picture;
  expect_same(run(listed(resize + ", " + inpaint(arrow)), picture),
              solved_directly(arrow, {0.25, 0.25, 0.75, 1})(resized), 1);
  expect_same(run(listed(resize + ", " + inpaint(rectangle(0, 0, 0.2, 0.2))), picture), {resized});
}

TEST(InpaintSettings, RefuseWhatCannotWork) {
  expect_refused("[inpaint]", "polygons");
  expect_refused(listed(inpaint("")), "fills nothing");
  expect_refused(listed(inpaint(rectangle(0, 0, 1, 1))), "whole picture");
  expect_refused(listed(inpaint(rectangle(0, 0, 0.5, 1) + ", " + rectangle(0.5, 0, 1, 1))),
                 "whole picture");
  expect_refused(listed("crop: {box: [0.1, 0.1, 0.4, 0.4]}, " + inpaint(rectangle(0, 0, 0.5, 0.5))),
                 "that `crop` keeps");
}

}  // namespace
}  // namespace cutwater::test
