#include <algorithm>
#include <cmath>
#include <random>

#include <opencv2/imgproc.hpp>

#include "core/base/error.hpp"
#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/harness.hpp"
#include "tests/stages/level_mask.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

CUTWATER_STAGE_SUITE(ObjectsTest);

/// What the stages list for each picture of one camera.
std::vector<Components> listed(const std::string& yaml, const std::vector<Picture>& pictures) {
  struct Lists : Collector {
    void on_result(const Result& result) override { all.push_back(result.components.value()); }
    std::vector<Components> all;
  } lists;
  const auto channel =
      processor_of(ObjectsTest::GetParam()).open(stages_from(yaml), WhenFull::wait, lists);
  for (const Frame& frame : as_frames(pictures)) channel->submit(frame);
  channel->flush();
  return lists.all;
}

/// Pixels, left, top, right and bottom.
using Stats = std::array<int, 5>;

/// OpenCV's components of a mask, in the stage's order and cut to its limit.
std::vector<Stats> by_opencv(Plane mask, int least_pixels) {
  const cv::Mat image(mask.height, mask.width, CV_8U, mask.data, mask.stride);
  cv::Mat labels, stats, centroids;
  std::vector<bool> is_listed(cv::connectedComponentsWithStats(image, labels, stats, centroids));
  std::vector<Stats> all;
  for (const int label : cv::Mat_<int>(labels)) {
    const int* row = stats.ptr<int>(label);
    if (label == 0 || is_listed[label] || row[cv::CC_STAT_AREA] < least_pixels) continue;
    is_listed[label] = true;
    all.push_back({row[cv::CC_STAT_AREA], row[cv::CC_STAT_LEFT], row[cv::CC_STAT_TOP],
                   row[cv::CC_STAT_LEFT] + row[cv::CC_STAT_WIDTH],
                   row[cv::CC_STAT_TOP] + row[cv::CC_STAT_HEIGHT]});
  }
  std::ranges::stable_sort(all, std::greater{}, [](const Stats& one) { return one[0]; });
  all.resize(std::min<std::size_t>(all.size(), 256));
  return all;
}

std::vector<Stats> in_pixels(const Components& components, Size size) {
  const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
  std::vector<Stats> all;
  all.reserve(components.list.size());
  for (const auto& [area, box] : components.list) {
    all.push_back({whole(area * size.area()), whole(box.x0 * size.width),
                   whole(box.y0 * size.height), whole(box.x1 * size.width),
                   whole(box.y1 * size.height)});
  }
  return all;
}

template <class IsSet>
Picture drawn(Size size, IsSet is_set) {
  return grey_picture(paint(size, [&](int x, int y) { return is_set(x, y) ? 200 : 50; }));
}

std::vector<Picture> hard_masks() {
  std::vector<Picture> masks;
  std::mt19937 random(1);
  // At 41%, components grow across the whole picture in the most tangled ways.
  for (const Size size : {Size{1, 1}, {1, 70}, {70, 1}, {63, 5}, {64, 9}, {65, 33}, {331, 203}}) {
    for (const unsigned percent : {0, 5, 30, 41, 60, 95, 100}) {
      masks.push_back(drawn(size, [&](int, int) { return random() % 100 < percent; }));
    }
  }
  const Size size{259, 131};
  masks.push_back(drawn(size, [](int x, int y) { return (x + y) % 2 == 0; }));
  masks.push_back(drawn(size, [](int x, int y) { return x % 2 == 0 && y % 2 == 0; }));
  masks.push_back(drawn(size, [](int x, int y) { return (x + y) % 5 == 0; }));
  masks.push_back(drawn(size, [](int x, int y) { return (x + 4 * y) % 5 == 0; }));
  masks.push_back(drawn(size, [](int x, int y) { return x % 2 == 0 || y == 130; }));
  masks.push_back(
      drawn(size, [](int x, int y) { return x % 2 == 0 || y == (x % 4 == 1 ? 0 : 130); }));
  masks.push_back(drawn({1920, 1080}, [&](int x, int y) {
    return std::sin(x / 47.0) * std::sin(y / 31.0 + x / 300.0) > 0.3 || random() % 100 < 20;
  }));
  return masks;
}

TEST_P(ObjectsTest, EqualOpenCvsComponents) {
  const std::vector<Picture> masks = hard_masks();
  for (const double min_area : {0.0, 0.001}) {
    const std::vector<Components> lists =
        listed(after_level(128, "objects: {min_area: " + std::to_string(min_area) + "}"), masks);
    for (std::size_t i = 0; i < masks.size(); ++i) {
      const Size size = masks[i].size();
      EXPECT_EQ(in_pixels(lists.at(i), size),
                by_opencv(level_mask(masks[i], 128), std::ceil(min_area * size.area())))
          << "mask " << i << ", min_area " << min_area;
      EXPECT_TRUE(lists[i].trusted);
    }
  }
}

TEST_P(ObjectsTest, BoxesAreInSourceCoordinatesAndAWarmingModelIsNotTrusted) {
  const Picture picture = bright_box({200, 100}, 120, 20, 160, 50);
  const Components cropped =
      listed(after_level(128, "crop: {box: [0.5, 0, 1, 1]}, objects"), {picture}).at(0);
  EXPECT_THAT(in_pixels(cropped, {200, 100}), testing::ElementsAre(Stats{2400, 120, 20, 160, 50}));
  EXPECT_FALSE(listed("[graphcut, objects]", {picture}).at(0).trusted);
}

TEST_P(ObjectsTest, OverlayDrawsTheirBoxesEvenAfterACrop) {
  const Picture picture = drawn({200, 100}, [](int x, int y) {
    const bool in_triangle = x >= 110 && y >= 20 && y < 60 && x - 110 <= y - 20;
    return in_triangle || (x >= 171 && x < 190 && y >= 70 && y < 81) || (x == 195 && y == 5);
  });
  const std::string stages = "objects, crop: {box: [0.5, 0, 1, 1]}";
  const Picture plain = run(after_level(128, stages), picture).picture;
  const auto on_outline = [](int x, int y) {
    const auto inside = [&](int inset, int x0, int y0, int x1, int y1) {
      return x >= x0 + inset && x < x1 - inset && y >= y0 + inset && y < y1 - inset;
    };
    return inside(0, 10, 20, 50, 60) != inside(1, 10, 20, 50, 60) ||
           inside(0, 71, 70, 90, 81) != inside(1, 71, 70, 90, 81);
  };
  EXPECT_TRUE(
      same_picture(run(after_level(128, stages + ", overlay: {style: boxes}"), picture).picture,
                   painted_over(plain, solid_like(plain, {0, 255, 0}), on_outline)));
}

TEST(ObjectsSettings, SayWhatTheyNeed) {
  const auto refusal_of = [](const char* yaml) {
    try {
      stages_from(yaml);
    } catch (const UsageError& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_THAT(refusal_of("[objects]"), HasSubstr("needs a mask"));
  EXPECT_THAT(refusal_of("[graphcut, objects, objects]"), HasSubstr("only once"));
  for (const char* yaml : {"[graphcut, overlay: {style: boxes}]",
                           "[graphcut, objects, graphcut, overlay: {style: boxes}]"}) {
    EXPECT_THAT(refusal_of(yaml), HasSubstr("`objects` stage"));
  }
}

}  // namespace
}  // namespace cutwater::test
