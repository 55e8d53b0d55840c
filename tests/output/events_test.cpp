#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "output/events/camera_events.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using namespace output;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Type = Event::Type;

const Zone door{.name = "door", .min_area = 0.1, .min_duration = 400ms};

class Motion : public testing::Test {
 protected:
  /// Plays frames with these findings, and returns whether there is motion after them.
  bool play(int frames, const Findings& findings) {
    bool moving = false;
    for (int i = 0; i < frames; ++i, ++index) {
      moving = camera.on_result({.timing = {index * frame_interval}, .findings = findings}) != 0;
    }
    return moving;
  }

  bool play(int frames, double area, Box box = {}) {
    return play(frames, {.trusted = true, .zones = {{area, box}}});
  }

  std::vector<Type> types() const {
    std::vector<Type> all(events.size());
    std::ranges::transform(events, all.begin(), &Event::type);
    return all;
  }

  std::vector<Event> events;
  EventHub hub{{}, [this](const Event& event) { events.push_back(event); }};
  CameraEvents camera{"lobby", {door}, hub};
  int index = 0;
};

TEST_F(Motion, StartsOnlyAfterMinAreaHasLastedMinDuration) {
  EXPECT_FALSE(play(100, 0.09));
  EXPECT_FALSE(play(10, 0.1));
  EXPECT_TRUE(play(1, 0.1));
  EXPECT_THAT(types(), ElementsAre(Type::motion_start));
}

TEST_F(Motion, FlickerStartsNothingButAMissedFrameDoesNotStartOver) {
  for (int i = 0; i < 100; ++i) {
    play(2, 0.5);
    play(1, 0);
  }
  EXPECT_THAT(events, IsEmpty());
  play(9, 0.5);
  play(1, 0);
  EXPECT_TRUE(play(5, 0.5));
}

TEST_F(Motion, OneVisitIsOneStartAndOneEnd) {
  play(20, 0.2, {0.1, 0.1, 0.2, 0.2});
  play(40, 0);
  play(5, 0.3, {0.5, 0.15, 0.6, 0.9});
  EXPECT_TRUE(play(200, 0.06, {0.2, 0.2, 0.3, 0.3}));
  EXPECT_TRUE(play(49, 0));
  EXPECT_FALSE(play(1, 0));

  ASSERT_THAT(types(), ElementsAre(Type::motion_start, Type::motion_end));
  const Event::Motion start = *events[0].motion;
  const Event::Motion end = *events[1].motion;
  EXPECT_EQ(start.id, end.id);
  EXPECT_EQ(start.zone, "door");
  EXPECT_EQ(start.area, 0.2);
  EXPECT_EQ(end.area, 0.3);
  EXPECT_EQ(end.box, (Box{0.1, 0.1, 0.6, 0.9}));

  play(20, 0.2);
  EXPECT_NE(events.at(2).motion->id, start.id);
}

TEST_F(Motion, WarmUpAndASceneChangeRaiseNoMotion) {
  play(50, {.trusted = false, .zones = {{1}}});
  play(9, 1);
  play(1, {.scene_changed = true, .zones = {{1}}});
  play(50, {.trusted = false, .zones = {{1}}});
  play(9, 1);
  EXPECT_THAT(types(), ElementsAre(Type::scene_change));
}

TEST_F(Motion, ASceneChangeIsRecordedUntilTheMaskIsTrustedAgain) {
  EXPECT_FALSE(play(50, {.trusted = false, .zones = {{1}}}));
  EXPECT_FALSE(camera.status().is_mask_trusted);
  EXPECT_TRUE(play(1, {.scene_changed = true, .zones = {{1}}}));
  EXPECT_TRUE(play(100, {.trusted = false, .zones = {{1}}}));
  EXPECT_FALSE(play(1, 0));
  EXPECT_TRUE(camera.status().is_mask_trusted);
}

TEST_F(Motion, MoreThanMaxAreaIsNone) {
  Zone capped = door;
  capped.max_area = 0.6;
  camera.set_zones({capped});
  EXPECT_FALSE(play(100, 0.61));
  EXPECT_TRUE(play(20, 0.6));
  EXPECT_FALSE(play(51, 0.9));
  EXPECT_EQ(events.at(1).motion->area, 0.6);
  EXPECT_EQ(camera.status().zones.at(0).motions, 1);
}

TEST_F(Motion, LosingTheCameraEndsItAndLateFramesStartNone) {
  camera.set_up(true);
  play(20, 1);
  camera.set_up(false);
  camera.set_up(false);
  EXPECT_FALSE(play(20, 1));
  EXPECT_THAT(types(), ElementsAre(Type::camera_up, Type::motion_start, Type::motion_end,
                                   Type::camera_down));
}

TEST_F(Motion, NewZonesEndOnlyTheMotionsOfThoseThatChange) {
  play(20, 1);
  camera.set_zones({{.name = "window"}, door});
  EXPECT_TRUE(play(20, {.trusted = true, .zones = {{0}, {1}}}));
  EXPECT_THAT(types(), ElementsAre(Type::motion_start));
  camera.set_zones({{.name = "window"}});
  EXPECT_THAT(types(), ElementsAre(Type::motion_start, Type::motion_end));
}

TEST(EventJson, HasTheDocumentedFields) {
  const WallClock::time_point time{1'000'000'000s + 50ms};
  EXPECT_EQ(to_json({time, "lobby", Type::camera_up}),
            R"({"time":"2001-09-09T01:46:40.050Z","camera":"lobby","type":"camera_up"})");
  EXPECT_EQ(to_json({time, "a", Type::motion_end, {{"7", "door", 1.0 / 3, {0, 0.25, 0.5, 1}}}}),
            R"({"time":"2001-09-09T01:46:40.050Z","camera":"a","type":"motion_end","id":"7",)"
            R"("zone":"door","area":0.33333,"box":[0.0,0.25,0.5,1.0]})");
}

TEST(EventJson, NumbersHaveAtMostFiveDecimals) {
  EXPECT_EQ(json_number(0.40378), "0.40378");
  for (int i = 0; i <= 100'000; ++i) ASSERT_LE(json_number(i / 1e5).size(), 7U) << i;
}

Event numbered(int number) { return {.camera = std::to_string(1000 + number)}; }

std::string lines(int first, int end) {
  std::string text;
  for (int i = first; i < end; ++i) text += to_json(numbered(i)) + '\n';
  return text;
}

TEST(EventFile, AppendsAndRotatesWholeLines) {
  const TempFolder folder;
  const auto path = folder.write("events.jsonl", lines(0, 3));
  EventHub hub({.file = {{path, std::ssize(lines(0, 10)) + 5}}});
  for (int i = 3; i < 25; ++i) hub.publish(numbered(i));
  EXPECT_TRUE(wait_until([&] { return read_file(path) == lines(20, 25); }));
  EXPECT_EQ(read_file(folder / "events.jsonl.1"), lines(10, 20));
}

TEST(EventFile, EventsWaitWhileItCannotBeWritten) {
  const TempFolder folder;
  const auto obstacle = folder.write("log", "");
  EventHub hub({.file = {{obstacle / "events.jsonl"}}});
  for (int i = 0; i < 5; ++i) hub.publish(numbered(i));
  EXPECT_FALSE(wait_until([&] { return exists(obstacle / "events.jsonl"); }, 100ms));
  remove(obstacle);
  EXPECT_TRUE(wait_until([&] { return read_file(obstacle / "events.jsonl") == lines(0, 5); }));
}

TEST(EventFile, WaitingEventsMoveToACorrectedPath) {
  const TempFolder folder;
  const auto path = folder / "events.jsonl";
  EventHub hub({.file = {{folder.write("obstacle", "") / "events.jsonl"}}});
  for (int i = 0; i < 5; ++i) hub.publish(numbered(i));
  ASSERT_TRUE(wait_until([&] { return !hub.sinks().at(0).error.empty(); }));
  hub.configure({.file = {{path}}});
  hub.publish(numbered(5));
  hub.finish();
  EXPECT_TRUE(wait_until([&] { return read_file(path) == lines(0, 6); })) << read_file(path);
}

TEST(EventFile, ALineThatACrashCutShortDoesNotSwallowTheNext) {
  const TempFolder folder;
  const auto path = folder.write("events.jsonl", R"({"time":"20)");
  EventHub hub({.file = {{path}}});
  hub.publish(numbered(0));
  EXPECT_TRUE(wait_until([&] { return read_file(path) == "{\"time\":\"20\n" + lines(0, 1); }));
}

}  // namespace
}  // namespace cutwater::test
