#include <cmath>
#include <random>

#include <fmt/core.h>

#include "tests/stages/restore/direct_solve.hpp"
#include "tests/stages/restore/restoration.hpp"

namespace cutwater::test {
namespace {

/// -div(g grad) with the conductances of `u`, times `length`.
Matrix outflow(const Field& u, double edge, double length) {
  Field blurred = u;
  for_each_position(u.size, [&](int x, int y) {
    const auto row = [&](int j) { return u.at(x - 1, j) + 2 * u.at(x, j) + u.at(x + 1, j); };
    blurred.values[u.index(x, y)] = (row(y - 1) + 2 * row(y) + row(y + 1)) / 16;
  });
  Matrix matrix;
  for_each_position(u.size, [&](int x, int y) {
    const int here = u.index(x, y);
    for (const int there :
         {u.index(x - 1, y), u.index(x + 1, y), u.index(x, y - 1), u.index(x, y + 1)}) {
      const double gradient = blurred.values[there] - blurred.values[here];
      const double link = length / (1 + std::pow(gradient / edge, 2));
      matrix.insert(matrix.end(), {{here, here, link}, {here, there, -link}});
    }
  });
  return matrix;
}

void explicit_step(Field& u, double edge, double length) {
  const Field old = u;
  for (const auto& [row, column, value] : outflow(old, edge, length)) {
    u.values[row] -= value * old.values[column];
  }
}

void implicit_step(Field& u, double edge, double length) {
  Matrix matrix = outflow(u, edge, length);
  for (int i = 0; i < std::ssize(u.values); ++i) matrix.push_back({i, i, 1});
  u.values = solve_directly(matrix, u.values);
}

Reference plain_diffusion(decltype(explicit_step)* step, int steps, double time, double edge) {
  return [=](Picture picture) {
    for (OwnedPlane* plane : {&picture.y, &picture.cb, &picture.cr}) {
      Field u(*plane);
      for (int i = 0; i < steps; ++i) step(u, edge, time / steps);
      *plane = u.rounded();
    }
    return Outcome{picture};
  };
}

CUTWATER_STAGE_SUITE(DiffuseTest);

TEST_P(DiffuseTest, LevelsARippleAndKeepsAStep) {
  const Picture picture = grey_picture(plane_of({{21, 19, 21, 19, 20, 20, 220, 220, 221, 219}}));
  EXPECT_TRUE(same_samples(run("[diffuse: {edge: 1}]", picture).picture.y,
                           plane_of({{20, 20, 20, 20, 20, 20, 220, 220, 220, 220}})));
}

TEST_P(DiffuseTest, ExplicitStepsMatchTheReference) {
  check("[diffuse]", plain_diffusion(explicit_step, 10, 2, 5), 1);
  check("[diffuse: {time: 0.5, edge: 40}]", plain_diffusion(explicit_step, 3, 0.5, 40), 1);
}

TEST_P(DiffuseTest, ImplicitStepsMatchDirectSolves) {
  check("[diffuse: {integrator: implicit}]", plain_diffusion(implicit_step, 2, 2, 5), 1, {150, 99});
  check("[diffuse: {integrator: implicit, time: 200, edge: 60}]",
        plain_diffusion(implicit_step, 8, 200, 60), 1, {90, 50});
}

TEST_P(DiffuseTest, CanLeaveChromaAlone) {
  const Picture picture = random_picture({50, 30}, 1);
  Picture expected = picture;
  expected.y = run("[diffuse]", picture).picture.y;
  EXPECT_TRUE(same_picture(run("[diffuse: {planes: luma}]", picture).picture, expected));
}

TEST_P(DiffuseTest, BeatsEveryGaussianAndMedianOnNoisyFootage) {
  const OwnedPlane clean = car_park().y;
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 15.0);
  const Picture noisy = grey_picture(paint(clean.size(), [&](int x, int y) {
    return clamp(std::lround(clean.at(x, y) + noise(random)), 0, 255);
  }));
  const auto score = [&](const std::string& stage) {
    return psnr(run("[" + stage + "]", noisy).picture.y, clean);
  };

  double best = std::max({score("gaussian"), score("median"), score("median: {size: 5}")});
  for (int tenths = 4; tenths <= 15; ++tenths) {
    best = std::max(best, score(fmt::format("gaussian: {{size: 9, sigma: {}}}", tenths / 10.0)));
  }
  EXPECT_GT(score("diffuse"), best + 1);
  EXPECT_GT(score("diffuse: {integrator: implicit}"), best + 1);
}

TEST(DiffuseSettings, RefuseWhatCannotWork) {
  expect_refused("[diffuse: {time: 0}]", "above 0");
  expect_refused("[diffuse: {time: 201}]", "200");
  expect_refused("[diffuse: {edge: 0}]", "edge");
  expect_refused("[diffuse: {integrator: euler}]", "implicit");
  expect_refused("[diffuse: {tolerance: 0}]", "above 0");
  expect_refused("[diffuse: {max_iterations: 0}]", "1000");
}

}  // namespace
}  // namespace cutwater::test
