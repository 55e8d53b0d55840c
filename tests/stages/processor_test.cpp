#include <deque>
#include <thread>

#include <gmock/gmock.h>

#include "tests/stages/harness.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(ProcessorTest);

/// A dark scene that a bright square starts to cross after three seconds.
std::vector<Frame> passing_square(Size size, int count) {
  std::vector<Picture> pictures;
  pictures.reserve(count);
  for (int i = 0; i < count; ++i) {
    pictures.push_back(grey_picture(paint(size, [i](int x, int y) {
      return y > 10 && y < 40 && x < 3 * (i - 30) && x > 3 * (i - 40) ? 220 : 40 + (x + y) % 9;
    })));
  }
  return as_frames(pictures, 10);
}

TEST_P(ProcessorTest, CamerasThatShareBatchesGetWhatEachWouldAlone) {
  struct OpenChannel {
    Stages stages;
    std::vector<Frame> frames;
    Collector collector;
  };
  const std::array chains{"[median, graphcut, overlay]", "[graphcut, redact, sobel]",
                          "[gaussian: {size: 7}, median: {size: 5}]", "[]"};
  std::deque<OpenChannel> cameras;
  for (int i = 0; i < 12; ++i) {
    cameras.emplace_back(stages_from(chains.at(i % 4)), passing_square({96 + i / 8 * 35, 60}, 50));
  }
  // On a GPU this one's cuts outlast their time slices.
  cameras.emplace_back(
      stages_from(
          "[graphcut: {model: threshold, level: 128, smoothness: 1000, contrast: false}, overlay]"),
      as_frames({random_picture({400, 300}, 1), random_picture({400, 300}, 2)}));

  {
    std::vector<std::jthread> feeders;
    feeders.reserve(cameras.size());
    for (OpenChannel& camera : cameras) {
      feeders.emplace_back([&camera, &processor = processor_of(GetParam())] {
        const auto channel = processor.open(camera.stages, WhenFull::wait, camera.collector);
        for (const Frame& frame : camera.frames) channel->submit(frame);
        channel->flush();
      });
    }
  }
  for (const OpenChannel& camera : cameras) {
    const std::vector<Outcome> alone = run(camera.stages, camera.frames, Backend::cpu);
    ASSERT_EQ(camera.collector.outcomes.size(), alone.size());
    for (std::size_t i = 0; i < alone.size() && !HasFailure(); ++i) {
      expect_same(camera.collector.outcomes[i], alone[i]);
    }
  }
}

TEST_P(ProcessorTest, AModelOutlivesAChangeOfTheStagesAfterItButNotBefore) {
  const std::vector<Frame> frames = passing_square({96, 60}, 45);
  const auto last_mask_after_changing_to = [&](const std::string& yaml) {
    Collector collector;
    const auto channel =
        processor_of(GetParam()).open(stages_from("[graphcut]"), WhenFull::wait, collector);
    for (const Frame& frame : std::span(frames).first(frames.size() - 1)) channel->submit(frame);
    channel->flush();
    channel->set_stages(stages_from(yaml));
    channel->submit(frames.back());
    channel->flush();
    return *collector.outcomes.back().mask;
  };
  const OwnedPlane unchanged = last_mask_after_changing_to("[graphcut]");
  EXPECT_EQ(unchanged.at(27, 25), 255);
  EXPECT_TRUE(same_samples(last_mask_after_changing_to("[graphcut, sobel]"), unchanged));
  EXPECT_FALSE(same_samples(last_mask_after_changing_to("[median, graphcut]"), unchanged));
}

TEST_P(ProcessorTest, TimesEachStageAndDeliversOnlyWhatIsWanted) {
  struct Uninterested final : Collector {
    Wanted wanted() const override { return {}; }
    void on_result(const Result& its) override { result = its; }
    void on_stage_time(std::string_view stage, Duration duration) override {
      EXPECT_GT(duration.count(), 0) << stage;
      timed.emplace_back(stage);
    }

    std::optional<Result> result;
    std::vector<std::string> timed;
  } sink;
  const auto channel =
      processor_of(GetParam()).open(stages_from("[median, graphcut]"), WhenFull::wait, sink);
  channel->submit({.picture = random_picture({64, 48}, 1)});
  channel->flush();

  ASSERT_TRUE(sink.result);
  EXPECT_FALSE(sink.result->pictures(View::picture, Memory::host));
  EXPECT_FALSE(sink.result->pictures(View::mask, Memory::host));
  if (GetParam() == Backend::cpu) {
    EXPECT_THAT(sink.timed, testing::ElementsAre("queue", "median", "graphcut"));
  } else {
    EXPECT_THAT(sink.timed, testing::ElementsAre("queue", "upload", "median", "graphcut"));
  }
}

}  // namespace
}  // namespace cutwater::test
