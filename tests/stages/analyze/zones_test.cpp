#include <gmock/gmock.h>

#include "core/settings/setting.hpp"
#include "tests/stages/harness.hpp"
#include "tests/stages/level_mask.hpp"
#include "tests/support/refusal.hpp"

namespace cutwater::test {
namespace {

using testing::DoubleEq;
using testing::FieldsAre;
using testing::HasSubstr;

CUTWATER_STAGE_SUITE(ZonesTest);

std::vector<Zone> zones_from(const std::string& yaml) {
  return Zones::read(Setting::parse(yaml, "zones")).zones;
}

Stages measured(const std::string& stages, const std::string& zones) {
  Stages all = stages_from(stages);
  all.emplace_back(Zones{zones_from(zones)});
  return all;
}

auto is_zone(double area, const Box& box) {
  return FieldsAre(DoubleEq(area), FieldsAre(DoubleEq(box.x0), DoubleEq(box.y0), DoubleEq(box.x1),
                                             DoubleEq(box.y1)));
}

ZoneMeasure count_plainly(Plane mask, Plane zone) {
  double pixels = 0;
  double found = 0;
  Box box{1, 1, 0, 0};
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (zone.at(x, y) == 0) continue;
      ++pixels;
      if (mask.at(x, y) == 0) continue;
      ++found;
      box = {std::min(box.x0, 1.0 * x / mask.width), std::min(box.y0, 1.0 * y / mask.height),
             std::max(box.x1, (x + 1.0) / mask.width), std::max(box.y1, (y + 1.0) / mask.height)};
    }
  }
  return {found / pixels, found > 0 ? box : Box{}};
}

TEST_P(ZonesTest, CountsLikeAPlainLoopAtEverySize) {
  std::vector<Picture> pictures{with_padding(random_picture({67, 45}, 1), 13)};
  for (const Size size : {Size{1, 1}, {17, 9}, {64, 8}, {331, 203}, {1920, 1080}}) {
    pictures.push_back(random_picture(size, size.width));
  }
  const std::string zones =
      "{arrow: {polygon: [[0.1, 0.1], [0.9, 0.5], [0.1, 0.9], [0.4, 0.5]]}, rest: {}}";
  const Polygon arrow = zones_from(zones)[0].polygon;
  for (const int level : {0, 128, 255}) {
    for (const Outcome& outcome :
         run(measured(after_level(level, ""), zones), as_frames(pictures))) {
      const Size size = outcome.picture.size();
      const auto part = count_plainly(*outcome.mask, rasterize({&arrow, 1}, {size}));
      const auto whole = count_plainly(*outcome.mask, paint(size, [](int, int) { return 255; }));
      EXPECT_THAT(outcome.findings.value(),
                  FieldsAre(true, false, DoubleEq(whole.area), 0,
                            testing::ElementsAre(is_zone(part.area, part.box),
                                                 is_zone(whole.area, whole.box))))
          << size.width << "x" << size.height << " at level " << level;
    }
  }
}

TEST_P(ZonesTest, ReportsSourceCoordinatesAfterCropAndScale) {
  const Stages stages =
      measured(after_level(128, "crop: {box: [0.5, 0, 1, 1]}, scale: {width: 20}"),
               "{low: {polygon: [[0, 0.5], [1, 0.5], [1, 1], [0, 1]]},"
               " gone: {polygon: [[0, 0], [0.4, 0], [0, 1]]}}");
  const Findings findings =
      run(stages, as_frames({bright_box({80, 40}, 60, 10, 70, 30)}))[0].findings.value();
  EXPECT_DOUBLE_EQ(findings.foreground_ratio, 0.125);
  EXPECT_THAT(findings.zones.at(0), is_zone(0.125, {0.75, 0.5, 0.875, 0.75}));
  EXPECT_EQ(findings.zones.at(1).area, 0);
}

TEST_P(ZonesTest, PassesOnTheModelsTrust) {
  const auto outcomes =
      run(measured("[graphcut]", "{}"), as_frames(std::vector(60, random_picture({32, 24}, 1)), 5));
  EXPECT_FALSE(outcomes.front().findings.value().trusted);
  EXPECT_TRUE(outcomes.back().findings.value().trusted);
}

TEST(ZoneSettings, AreReadInOrder) {
  const auto zones = zones_from(
      "{door: {polygon: [[0, 0], [1, 0], [0, 1]], min_area: 0.02, min_duration: 2s}, "
      "b: {max_area: 0.5}}");
  EXPECT_THAT(zones, testing::ElementsAre(
                         Zone{"door", {{0, 0}, {1, 0}, {0, 1}}, 0.02, std::chrono::seconds(2)},
                         Zone{.name = "b", .max_area = 0.5}));
  EXPECT_THAT(zones_from("{}"), testing::ElementsAre(Zone{"all"}));
}

TEST(ZoneSettings, AreRefusedWithTheirLine) {
  EXPECT_THAT(refusal([] { zones_from("a: {}\nb: {min_area: 2}"); }),
              HasSubstr("zones:2: min_area"));
  std::string many;
  for (int i = 0; i < 65; ++i) many += std::to_string(i) + ": {}\n";
  EXPECT_THAT(refusal([&] { zones_from(many); }), testing::ContainsRegex("zones:65: .*at most 64"));
}

}  // namespace
}  // namespace cutwater::test
