#include <fstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/settings/values.hpp"
#include "tests/support/refusal.hpp"

namespace cutwater {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

Setting value(std::string_view text) { return Setting::parse(text, "t.yaml"); }

template <class Reader>
std::string refusal_of(Reader read, std::string_view text) {
  return test::refusal([&] { read(value(text)); });
}

TEST(SettingValues, DurationsCarryAUnit) {
  const auto read = [](const Setting& setting) { return read_duration(setting, 100ms, 24h * 7); };
  EXPECT_EQ(read(value("100ms")), 100ms);
  EXPECT_EQ(read(value("1.5 s")), 1500ms);
  EXPECT_EQ(read(value("7d")), 168h);
  for (const char* text : {"5", "5 parsecs", "-1s", "99ms", "99999999999999999999d", "s"}) {
    EXPECT_THAT(refusal_of(read, text), HasSubstr("from 100ms to 7d, with a unit")) << text;
  }
}

TEST(SettingValues, SizesAndBitrates) {
  EXPECT_EQ(read_bytes(value("50GB")), 50'000'000'000);
  EXPECT_EQ(read_bytes(value("1.5 GiB")), 3LL << 29);
  EXPECT_THAT(refusal_of(read_bytes, "50"), HasSubstr("with a unit"));
  EXPECT_EQ(read_bitrate(value("4M")), 4'000'000);
  EXPECT_EQ(read_bitrate(value("250000")), 250'000);
  EXPECT_THAT(refusal_of(read_bitrate, "4000"), HasSubstr("bits a second"));
}

TEST(SettingValues, Colors) {
  EXPECT_EQ(read_color(value("'#10Fe0a'")), (Rgb{0x10, 0xfe, 0x0a}));
  EXPECT_EQ(read_color(value("red")), (Rgb{255, 0, 0}));
  EXPECT_THAT(refusal_of(read_color, "'#12345g'"), HasSubstr("#rrggbb"));
  EXPECT_THAT(refusal_of(read_color, "yelow"), HasSubstr("did you mean \"yellow\""));
}

TEST(SettingValues, WindowsAreOdd) {
  EXPECT_EQ(read_window(value("5")), (Size{5, 5}));
  EXPECT_EQ(read_window(value("[31, 1]")), (Size{31, 1}));
  for (const char* text : {"4", "33", "-3", "0", "[3, 2]", "3x3"}) {
    EXPECT_THAT(refusal_of(read_window, text), HasSubstr("an odd number from 1 to 31")) << text;
  }
}

TEST(SettingValues, BoxesAndPolygonsEncloseSomething) {
  EXPECT_EQ(read_box(value("[0, 0.25, 0.5, 1]")), (Box{0, 0.25, 0.5, 1}));
  EXPECT_THAT(refusal_of(read_box, "[0.5, 0, 0.5, 1]"), HasSubstr("x0 below x1"));
  EXPECT_THAT(refusal_of(read_box, "[0, 0, 640, 480]"), HasSubstr("from 0 to 1"));
  EXPECT_EQ(read_polygon(value("[[0, 0], [1, 1], [1, 0], [0, 1]]")).size(), 4U);
  EXPECT_THAT(refusal_of(read_polygon, "[[0, 0], [1, 1]]"), HasSubstr("three or more"));
  EXPECT_THAT(refusal_of(read_polygon, "[[0, 0], [0.1, 0.2], [0.3, 0.6]]"), HasSubstr("one line"));
  EXPECT_THAT(refusal_of(read_polygons, "[[0, 0], [1, 0], [1, 1]]"), HasSubstr("list of polygons"));
}

TEST(SettingValues, NamesCannotEscapeAPathOrTopic) {
  EXPECT_EQ(read_name(value("Front_door-2.hd")), "Front_door-2.hd");
  for (const char* text : {"..", "a/b", "a b", "a+", "a#", "'a\"b'", "-a"}) {
    EXPECT_THAT(refusal_of(read_name, text), HasSubstr("a name of up to 64")) << text;
  }
}

TEST(SettingValues, ASecretFileLiesBesideTheConfigAndLosesItsLineEnd) {
  const auto folder =
      std::filesystem::path(testing::TempDir()) / ("cutwater caméra " + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  std::ofstream(folder / "config.yaml") << "password_file: clé\n";
  std::ofstream(folder / "clé") << "\ufeffp@ss #w/rd \r\n";
  EXPECT_EQ(read_secret(Setting::load(folder / "config.yaml"), "password"), "p@ss #w/rd ");
  std::filesystem::remove_all(folder);

  const auto read = [](const Setting& map) { return read_secret(map, "password"); };
  EXPECT_EQ(read(value("password: 007")), "007");
  EXPECT_EQ(read(value("user: a")), std::nullopt);
  EXPECT_THAT(refusal_of(read, "{password: a, password_file: b}"), HasSubstr("not both"));
  EXPECT_THAT(refusal_of(read, "password_file: /no/such"), HasSubstr("No such file"));
}

}  // namespace
}  // namespace cutwater
