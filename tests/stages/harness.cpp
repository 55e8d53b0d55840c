#include "tests/stages/harness.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/settings/setting.hpp"
#include "cpu/processor.hpp"
#include "gpu/processor.hpp"
#include "tests/stages/stand_in_detector.hpp"

namespace cutwater::test {
namespace {

Picture painted_picture(Size size, const Painter& sample) {
  return {paint(size, sample), paint(chroma_size(size), sample),
          paint(chroma_size(size), [&](int x, int y) { return 255 - sample(x, y); })};
}

/// Sizes around the tiles, warps and vectors that kernels work in, then the largest.
std::vector<Picture> trial_pictures(Size largest) {
  std::vector<Picture> pictures;
  unsigned seed = 1;
  for (const Size size : {Size{1, 1},
                          {2, 2},
                          {1, 37},
                          {41, 1},
                          {3, 5},
                          {16, 16},
                          {33, 31},
                          {64, 32},
                          {127, 65},
                          {130, 9},
                          {257, 18},
                          {517, 7},
                          largest}) {
    pictures.push_back(random_picture(size, seed++));
  }
  pictures.push_back(with_padding(random_picture({67, 45}, seed++), 13));
  pictures.push_back(random_picture({70, 38}, seed++));
  pictures.back().color = {.full_range = true, .matrix = ColorTags::bt709};

  const Size size{75, 42};
  const OwnedPlane coin = random_plane(size, seed);
  pictures.push_back(painted_picture(size, [](int, int) { return 0; }));
  pictures.push_back(painted_picture(size, [](int, int) { return 255; }));
  pictures.push_back(painted_picture(size, [](int x, int y) { return (x + y) % 2 * 255; }));
  pictures.push_back(painted_picture(size, [](int x, int y) { return (x / 7 + y / 5) % 2 * 255; }));
  pictures.push_back(painted_picture(size, [&](int x, int y) { return coin.at(x, y) % 2 * 255; }));
  return pictures;
}

bool uses_floats(const Stage& stage) {
  return std::holds_alternative<Diffuse>(stage) || std::holds_alternative<Inpaint>(stage) ||
         std::holds_alternative<Deblur>(stage);
}

}  // namespace

void expect_same(const Outcome& actual, const Outcome& expected, int tolerance) {
  EXPECT_TRUE(same_picture(actual.picture, expected.picture, tolerance));
  ASSERT_EQ(actual.mask.has_value(), expected.mask.has_value());
  if (expected.mask) {
    EXPECT_TRUE(same_samples(*actual.mask, *expected.mask)) << "in the mask";
  }
}

Wanted Collector::wanted() const {
  Wanted wanted;
  wanted(View::picture, Memory::host) = wanted(View::mask, Memory::host) = true;
  return wanted;
}

StepServices Collector::services() const {
  static const auto looks =
      looks_with(std::make_shared<StandInDetector>(StandInDetector::Mode::blind));
  return {.looks = looks};
}

void Collector::on_result(const Result& result) {
  Outcome& outcome = outcomes.emplace_back(*result.pictures(View::picture, Memory::host));
  if (const auto& mask = result.pictures(View::mask, Memory::host)) outcome.mask = mask->y;
  outcome.findings = result.findings;
  outcome.solves = result.solves;
}

Stages stages_from(const std::string& yaml) {
  return read_stages(Setting::parse(yaml, "stages").items());
}

Processor& processor_of(Backend backend) {
  if (backend == Backend::cpu) {
    static const auto on_cpu = cpu::make_processor();
    return *on_cpu;
  }
  static const auto on_gpu = gpu::make_processor(gpu::find_devices().devices.at(0).index);
  return *on_gpu;
}

void StageTest::SetUp() {
  if (GetParam() == Backend::cpu) return;
  static const gpu::Inventory inventory = gpu::find_devices();
  if (inventory.devices.empty()) GTEST_SKIP() << "no GPU: " << inventory.why_none;
}

std::vector<Outcome> StageTest::run(const Stages& stages, const std::vector<Frame>& frames,
                                    Backend backend) {
  Collector collector;
  const auto channel = processor_of(backend).open(stages, WhenFull::wait, collector);
  for (const Frame& frame : frames) channel->submit(frame);
  channel->flush();
  if (collector.outcomes.size() != frames.size()) throw std::runtime_error("frames were lost");
  return std::move(collector.outcomes);
}

Outcome StageTest::run(const std::string& yaml, const Picture& picture) {
  return run(stages_from(yaml), as_frames({picture})).front();
}

void StageTest::check(const std::string& yaml, const Reference& reference, int tolerance,
                      Size largest) {
  const Stages stages = stages_from(yaml);
  const std::vector<Frame> frames = as_frames(trial_pictures(largest));
  const std::vector<Outcome> outcomes = run(stages, frames);
  const auto on_cpu = GetParam() == Backend::cpu ? outcomes : run(stages, frames, Backend::cpu);
  for (std::size_t i = 0; i < frames.size() && !HasFailure(); ++i) {
    const Picture& picture = frames[i].picture;
    SCOPED_TRACE(
        fmt::format("{} on picture {}, {}x{}", yaml, i, picture.y.width, picture.y.height));
    expect_same(outcomes[i], reference(picture), tolerance);
    if (GetParam() == Backend::cpu) continue;
    SCOPED_TRACE("against the CPU");
    expect_same(outcomes[i], on_cpu[i], std::ranges::any_of(stages, uses_floats) ? 1 : 0);
  }
}

std::string backend_name(const testing::TestParamInfo<Backend>& info) {
  return info.param == Backend::cpu ? "cpu" : "cuda";
}

}  // namespace cutwater::test
