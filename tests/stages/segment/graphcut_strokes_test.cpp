#include <array>
#include <cmath>

#include <fmt/core.h>
#include <stb/stb_image_write.h>

#include "core/base/error.hpp"
#include "core/picture/color_space.hpp"
#include "stages/segment/strokes/image.hpp"
#include "tests/stages/footage.hpp"
#include "tests/stages/harness.hpp"
#include "tests/support/temp_folder.hpp"

namespace cutwater::test {
namespace {

using StrokePixel = std::array<std::uint8_t, 4>;
using Drawing = std::function<StrokePixel(Point)>;

constexpr StrokePixel red{255, 0, 0, 255};
constexpr StrokePixel blue{0, 0, 255, 255};
constexpr StrokePixel black{0, 0, 0, 255};
constexpr StrokePixel postbox_red{215, 25, 30, 255};

constexpr Size photo_size{160, 120};
constexpr Box object{0.3, 0.3, 0.55, 0.8};
constexpr Box red_stroke{0.4, 0.4, 0.425, 0.7};
constexpr Box blue_stroke{0.05, 0.1, 0.95, 0.125};

/// A green object, a postbox, and something else of the object's green, before a pale wall.
Drawing photo(const Box& where = object) {
  return [where](Point at) -> StrokePixel {
    const auto grain = static_cast<std::uint8_t>(wall(at).y / 4);
    if (inside(at, where) || inside(at, {0.05, 0.85, 0.2, 1})) return {grain, 120, 50, 255};
    if (inside(at, {0.85, 0, 1, 0.3})) return postbox_red;
    return {200, 190, static_cast<std::uint8_t>(130 + grain), 255};
  };
}

Drawing blank(StrokePixel color) {
  return [color](Point) { return color; };
}

Drawing stroked(const Drawing& canvas, StrokePixel on_object = red,
                StrokePixel on_background = blue) {
  return [=](Point at) {
    if (inside(at, red_stroke)) return on_object;
    return inside(at, blue_stroke) ? on_background : canvas(at);
  };
}

Picture shoot(const Drawing& drawing, Size size = photo_size) {
  const ColorSpace space(random_picture({2, size.height}, 0));
  const Script script = [&](Point at, double /*seconds*/) {
    const StrokePixel color = drawing(at);
    const Yuv yuv = space.yuv({color[0], color[1], color[2]});
    return Tone{yuv.at[0], yuv.at[1], yuv.at[2]};
  };
  return film(script, 0, {.size = size})[0].picture;
}

Stages stages_using(const std::filesystem::path& file) {
  return stages_from(fmt::format("[graphcut: {{model: strokes, strokes: '{}'}}]", file.string()));
}

/// Saves the drawing as a PNG or a JPEG, and returns a graphcut that uses it.
Stages stages_with(const std::filesystem::path& file, const Drawing& drawing,
                   Size size = photo_size) {
  std::vector<StrokePixel> pixels;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      pixels.push_back(drawing({(x + 0.5) / size.width, (y + 0.5) / size.height}));
    }
  }
  const auto [width, height] = size;
  EXPECT_TRUE(file.extension() == ".jpg"
                  ? stbi_write_jpg(file.c_str(), width, height, 4, pixels.data(), 80)
                  : stbi_write_png(file.c_str(), width, height, 4, pixels.data(), 0));
  return stages_using(file);
}

class StrokesTest : public StageTest {
 protected:
  double score(const Drawing& strokes, const char* file = "strokes.png", Size size = photo_size) {
    const Stages stages = stages_with(folder / file, strokes, size);
    return f_measure(*run(stages, as_frames({shoot(photo())}))[0].mask, object);
  }

  TempFolder folder;
};

INSTANTIATE_TEST_SUITE_P(, StrokesTest, testing::Values(Backend::cpu, Backend::cuda), backend_name);

TEST_P(StrokesTest, WorkOnABlankOrTransparentImage) {
  EXPECT_GT(score(stroked(blank(black))), 0.99);
  EXPECT_GT(score(stroked(blank({255, 255, 255, 255}))), 0.99);
  EXPECT_GT(score(stroked(blank({255, 0, 0, 0}), {255, 0, 0, 128})), 0.99);
}

TEST_P(StrokesTest, WorkOnACopyOfAPictureWithRedThingsInIt) {
  EXPECT_GT(score(stroked(photo())), 0.99);
  EXPECT_GT(score(stroked(photo()), "strokes.jpg"), 0.99);
}

TEST_P(StrokesTest, RefuseACopyWhoseOnlyRedIsThePicturesOwn) {
  struct Refusals final : Collector {
    void on_dropped(DropReason /*reason*/) override {}
    void on_error(std::string_view message) override { errors.emplace_back(message); }

    std::vector<std::string> errors;
  } sink;
  const Stages stages = stages_with(folder / "strokes.png", stroked(photo(), blue, blue));
  const auto channel = processor_of(GetParam()).open(stages, WhenFull::wait, sink);
  for (const Frame& frame : as_frames(std::vector(3, shoot(photo())))) channel->submit(frame);
  channel->flush();
  EXPECT_THAT(sink.errors, testing::AllOf(testing::SizeIs(3),
                                          testing::Each(testing::HasSubstr("no red stroke"))));
}

TEST_P(StrokesTest, WorkInAPaintProgramsColours) {
  EXPECT_GT(score(stroked(photo(), {237, 28, 36, 255}, {63, 72, 204, 255})), 0.99);
}

TEST_P(StrokesTest, WorkOnAnImageOfAnotherSize) {
  EXPECT_GT(score(stroked(photo()), "small.png", {100, 75}), 0.99);
  EXPECT_GT(score(stroked(photo()), "large.png", {500, 375}), 0.99);
}

TEST_P(StrokesTest, StayInPlaceOnTheSourceAfterACrop) {
  const Stages stages{Crop{{0.25, 0, 0.75, 1}},
                      stages_with(folder / "strokes.png", stroked(blank(black)))[0]};
  const Outcome outcome = run(stages, as_frames({shoot(photo())}))[0];
  EXPECT_GT(f_measure(*outcome.mask, {0.1, 0.3, 0.6, 0.8}), 0.99);
}

TEST_P(StrokesTest, FollowTheObjectOffItsStrokeAndOverTheOthers) {
  constexpr Box moved{0.55, 0.05, 0.8, 0.55};
  const Stages stages = stages_with(folder / "s.png", stroked(blank(black)));
  const auto outcomes = run(
      stages, as_frames({shoot(photo()), shoot(photo(moved)), shoot(photo(moved), {321, 241})}));
  EXPECT_GT(f_measure(*outcomes[1].mask, moved), 0.99);
  EXPECT_GT(coverage(*outcomes[2].mask, moved), 0.98);
}

TEST_P(StrokesTest, GiveTheSameBytesAsAnotherRunOnTheCpu) {
  const Stages stages = stages_with(folder / "s.png", stroked(photo()));
  for (const Size size : {Size{9, 37}, {41, 40}, {331, 203}}) {
    const auto frames = as_frames({with_padding(shoot(photo(), size), 5), random_picture(size, 1)});
    const auto outcomes = run(stages, frames);
    const auto on_cpu = run(stages, frames, Backend::cpu);
    for (const int i : {0, 1}) EXPECT_TRUE(same_samples(*outcomes[i].mask, *on_cpu[i].mask));
  }
}

auto refused(const std::string& reason) {
  return testing::ThrowsMessage<UsageError>(testing::HasSubstr(reason));
}

TEST(StrokesSettings, RefuseAnImageWithoutBothColours) {
  const TempFolder folder;
  const auto read = [&](const Drawing& drawing) { stages_with(folder / "strokes.png", drawing); };
  EXPECT_THAT([&] { read(stroked(blank(black), red, black)); }, refused("no blue strokes"));
  EXPECT_THAT([&] { read(stroked(blank(black), black, blue)); }, refused("no red strokes"));
  EXPECT_THAT([&] { read(blank(black)); }, refused("no red or blue strokes"));
}

TEST(StrokesSettings, RefuseAFileThatIsNoImage) {
  const TempFolder folder;
  EXPECT_THAT([&] { stages_using(folder / "absent.png"); }, refused("No such file"));
  EXPECT_THAT([&] { stages_using(folder.write("text.png", "no picture")); }, refused("as a PNG"));
}

TEST(StrokesSettings, RefuseAnImageThatLiesOnItsSide) {
  const TempFolder folder;
  stages_with(folder / "upright.jpg", stroked(photo()), {240, 320});
  const StrokeImage image = StrokeImage::load(folder / "upright.jpg");
  const Picture wide = shoot(photo());
  EXPECT_THAT([&] { image.laid_over(wide, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("on its side")));
  EXPECT_NO_THROW(image.laid_over(wide, {0, 0, 1, 0.5625}));  // A crop of an upright source.
}

TEST(StrokesSettings, DifferOnceTheFileIsRepainted) {
  const TempFolder folder;
  const auto read = [&](const Drawing& drawing) {
    return stages_with(folder / "strokes.png", drawing);
  };
  const Stages before = read(stroked(blank(black)));
  EXPECT_TRUE(before == read(stroked(blank(black))));
  EXPECT_FALSE(before == read(stroked(blank(black), blue, red)));
}

}  // namespace
}  // namespace cutwater::test
