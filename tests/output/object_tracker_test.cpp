#include "output/events/object_tracker.hpp"

#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using Ids = std::vector<std::int64_t>;

constexpr Duration frame_time = 100ms;

/// Someone whose left edge is at `x`.
Box person_at(double x) { return {x, 0.4, x + 0.06, 0.7}; }

class Tracking : public testing::Test {
 protected:
  Ids see(const std::vector<Box>& boxes, bool after_reconnect = false) {
    Components components{.trusted = true};
    for (const Box& box : boxes) components.list.push_back({0.01, box});
    Ids ids;
    const Timing timing{.time = frames++ * frame_time, .after_reconnect = after_reconnect};
    for (const auto& object : tracker.update(timing, components).objects) ids.push_back(object.id);
    return ids;
  }

  output::ObjectTracker tracker;
  int frames = 0;
};

TEST_F(Tracking, SomeoneWhoWalksBehindAPillarKeepsTheirId) {
  std::set<std::int64_t> ids;
  int hidden = 0;
  for (int step = 0; step < 60; ++step) {
    Box seen = person_at(0.1 + 0.01 * step);
    // The pillar stands from 0.35 to 0.5.
    if (seen.x0 < 0.35) seen.x1 = std::min(seen.x1, 0.35);
    if (seen.x0 >= 0.35) seen.x0 = std::max(seen.x0, 0.5);
    const bool is_seen = seen.x1 - seen.x0 > 0.005;
    hidden += is_seen ? 0 : 1;
    for (const auto id : see(is_seen ? std::vector{seen} : std::vector<Box>{})) ids.insert(id);
  }
  EXPECT_GE(hidden, 8);
  EXPECT_THAT(ids, ElementsAre(1));
}

TEST_F(Tracking, TwoWhoCrossAreToldApartAfterwards) {
  int merged = 0;
  for (int step = 0; step < 60; ++step) {
    const Box a = person_at(0.2 + 0.01 * step);
    const Box b = person_at(0.7 - 0.007 * step);
    if (a.x0 <= b.x1 && b.x0 <= a.x1) {
      ++merged;
      EXPECT_LE(see({{std::min(a.x0, b.x0), a.y0, std::max(a.x1, b.x1), a.y1}}).at(0), 2);
    } else {
      EXPECT_THAT(see({a, b}), ElementsAre(1, 2)) << step;
    }
  }
  EXPECT_GE(merged, 6);
}

TEST_F(Tracking, ANewcomerOrALongAbsenceOrAnOutageGivesANewId) {
  EXPECT_THAT(see({person_at(0.1)}), ElementsAre(1));
  EXPECT_THAT(see({person_at(0.8)}), ElementsAre(2));
  for (int i = 0; i < 25; ++i) see({person_at(0.8)});
  EXPECT_THAT(see({person_at(0.1), person_at(0.8)}), ElementsAre(3, 2));
  EXPECT_THAT(see({person_at(0.8)}, /*after_reconnect=*/true), ElementsAre(4));
}

TEST(ObjectsJson, HasTheDocumentedFields) {
  const Timing timing{.time = 1500ms, .wall = WallClock::time_point(1'000'000'000s)};
  const auto objects = output::ObjectTracker().update(timing, {true, {{0.012, {0, 0.25, 0.5, 1}}}});
  const std::string rest =
      R"(,"frame":1,"trusted":true,"objects":[{"id":1,"box":[0.0,0.25,0.5,1.0],"area":0.012}]})";
  EXPECT_EQ(to_json(objects), R"({"time":"2001-09-09T01:46:40.000Z")" + rest);
  EXPECT_EQ(to_json(objects, output::TimeField::offset), R"({"offset":1.5)" + rest);
}

}  // namespace
}  // namespace cutwater::test
