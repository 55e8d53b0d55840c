#include <deque>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/picture/polygon.hpp"
#include "cpu/engine/context.hpp"
#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/restore/restoration.hpp"
#include "tests/support/refusal.hpp"

/// What holds for every stage that runs a solver.
namespace cutwater::test {
namespace {

/// Each lacks its closing brace, so that settings can follow.
const std::string iterative_stages[] = {
    "diffuse: {integrator: implicit, edge: 50",
    "inpaint: {polygons: [[[0.1, 0.1], [0.9, 0.3], [0.6, 0.9]]]",
    "deblur: {kernel: [[1, 2, 1], [2, 4, 2], [0, 1, 3]]",
};

std::string with(const std::string& stage, const std::string& settings = "") {
  return fmt::format("[{}, {}}}]", stage, settings);
}

CUTWATER_STAGE_SUITE(SolverTest);

TEST_P(SolverTest, ASolveThatIsCutShortSaysSoAndGivesItsBest) {
  const Picture picture = random_picture({90, 60}, 1);
  for (const std::string& stage : iterative_stages) {
    const Outcome whole = run(with(stage), picture);
    EXPECT_TRUE(whole.solves.at(0).converged) << stage;
    double closeness = psnr(picture.y, whole.picture.y);
    for (const int limit : {1, 2}) {
      const Outcome cut_short = run(with(stage, fmt::format("max_iterations: {}", limit)), picture);
      ASSERT_EQ(cut_short.solves.size(), 1);
      EXPECT_TRUE(stage.starts_with(cut_short.solves[0].stage));
      EXPECT_FALSE(cut_short.solves[0].converged) << stage;
      const double before = std::exchange(closeness, psnr(cut_short.picture.y, whole.picture.y));
      EXPECT_GT(closeness, before) << stage;
    }
  }
}

TEST(CpuSolver, GivesWhatItHasAtTheDeadline) {
  const Picture picture = random_picture({90, 60}, 1);
  const Stages stages = stages_from("[deblur: {kernel: [[1, 2, 1]]}]");
  BufferPool pool;
  Frame frame{.picture = picture};
  cpu::Context context(pool, frame, Clock::time_point::min());
  cpu::make_step(std::get<Deblur>(stages[0]))->run(frame, context);
  EXPECT_FALSE(frame.solves.at(0).converged);
  EXPECT_TRUE(same_picture(frame.picture, picture));
}

TEST(SolverSettings, ARedactionThatWouldHideFarMoreThanItsPolygonIsRefused) {
  const std::string deblur = "deblur: {kernel: [[1, 1, 1, 1, 1]], damping: 1e-5}";
  const std::string redact = "redact: {polygons: [[[0, 0], [1, 0], [0, 1]]], foreground: false}";
  EXPECT_THAT(refusal([&] { stages_from(fmt::format("[{}, {}]", deblur, redact)); }),
              testing::HasSubstr("put this `redact` before them"));
  EXPECT_EQ(stages_from(fmt::format("[{}, {}]", redact, deblur)).size(), 2);
}

TEST_P(SolverTest, AToleranceOutOfReachDoesNoHarm) {
  for (const Size size : {Size{1, 1}, {3, 2}, {45, 31}}) {
    const Picture picture = random_picture(size, 1);
    for (const std::string& stage : iterative_stages) {
      SCOPED_TRACE(stage);
      expect_same(run(with(stage, "tolerance: 1e-300, max_iterations: 1000"), picture),
                  run(with(stage), picture), 1);
    }
  }
}

TEST_P(SolverTest, CamerasThatShareLaunchesGetWhatEachWouldAlone) {
  std::string yaml = "[graphcut: {model: threshold, level: 128}, diffuse";
  for (const std::string& stage : iterative_stages) yaml += ", " + stage + "}";
  const Stages stages = stages_from(yaml + "]");

  // On a GPU: more of one size than a launch has room for, and teams that fill it, on both lanes
  // and beside the cut.
  const int unit = GetParam() == Backend::cuda ? 40 : 4;
  std::vector<std::vector<Frame>> streams;
  for (unsigned camera = 0; camera < 12; ++camera) {
    const Size size = camera < 9 ? Size{8 * unit, 5 * unit} : Size{32 * unit, 18 * unit};
    streams.push_back(as_frames({random_picture(size, camera), random_picture(size, camera + 1)}));
  }
  std::deque<Collector> collectors(streams.size());
  std::vector<std::unique_ptr<Channel>> channels;
  channels.reserve(streams.size());
  for (Collector& collector : collectors) {
    channels.push_back(processor_of(GetParam()).open(stages, WhenFull::wait, collector));
  }
  for (int frame = 0; frame < 2; ++frame) {
    for (std::size_t i = 0; i < streams.size(); ++i) channels[i]->submit(streams[i][frame]);
  }
  for (std::size_t i = 0; i < streams.size(); ++i) {
    channels[i]->flush();
    expect_same(collectors[i].outcomes.at(1), run(stages, streams[i])[1]);
  }
}

TEST_P(SolverTest, NothingSpreadsOutOfAPolygonThatIsRedactedLater) {
  const Polygon window{{0, 0}, {0.2, 0}, {0.2, 0.6}, {0, 0.6}};
  const std::string redact =
      "redact: {style: fill, foreground: false, "
      "polygons: [[[0, 0], [0.2, 0], [0.2, 0.6], [0, 0.6]]]}";
  const Picture room = grey_picture(paint({240, 64}, [](int x, int y) { return 60 + x / 9 + y; }));
  const OwnedPlane inside = rasterize({&window, 1}, {room.size()});
  const Picture secret = painted_over(room, random_picture(room.size(), 1),
                                      [&](int x, int y) { return inside.at(x, y) != 0; });

  const auto expect_hidden = [&](const std::string& stage, int rounding) {
    const std::string yaml = fmt::format("[{}, {}]", stage, redact);
    const Picture shown = run(yaml, secret).picture;
    EXPECT_TRUE(same_picture(shown, run(yaml, room).picture, rounding)) << stage;
    EXPECT_GT(shown.y.at(200, 30), 60) << stage << " hides all";
  };
  expect_hidden("diffuse: {edge: 1000}", 0);
  expect_hidden("diffuse: {edge: 1000, integrator: implicit}", 1);
  expect_hidden("deblur: {kernel: [[1, 1, 1, 1, 1]]}", 1);
  expect_hidden("deblur: {kernel: [[1, 0, 0, 0, 1]]}", 1);
  expect_hidden("median, inpaint: {polygons: [[[0.1, 0.1], [0.7, 0.3], [0.6, 0.9]]]}", 0);
}

}  // namespace
}  // namespace cutwater::test
