#include "core/settings/setting.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/settings/text.hpp"
#include "tests/support/refusal.hpp"

namespace cutwater {
namespace {

using test::refusal;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Setting yaml(std::string_view text) { return Setting::parse(text, "t.yaml"); }

std::string parse_refusal(std::string_view text) {
  return refusal([&] { yaml(text); });
}

TEST(Setting, ReadsFilesAsPeopleSaveThem) {
  for (const char* text :
       {"a:\n  b: 10\n", "a:\r\n  b: 10\r\n", "\ufeffa:\n  b: 10", "a:\n  b: \"10\"\n",
        "a:\n  b: 010\n", "a:\n  b: +10.0\n", "---\na: {b: 10}\n...\n", "a:\n  b: 10\n---\n",
        "a:\n  b:\t10\t# ten\n", "a:\n\t\n\t# note\n  b: 10\n", R"({"a": {"b": 10}})"}) {
    EXPECT_EQ(yaml(text).require("a").require("b").integer(0, 99), 10) << text;
  }
}

TEST(Setting, OwnKeysWinOverMergedOnesAndEarlierMergesOverLater) {
  const Setting merged = yaml(R"(
first: &first {a: 1, b: 1}
second: &second {b: 2, c: 2}
merged: {<<: [*first, *second], a: 0})")
                             .require("merged");
  merged.allow_keys({"a", "b", "c"});
  EXPECT_EQ(merged.require("a").integer(0, 9), 0);
  EXPECT_EQ(merged.require("b").integer(0, 9), 1);
  EXPECT_EQ(merged.require("c").integer(0, 9), 2);
}

TEST(Setting, RefusesWhatIsAmbiguousWithItsLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"a: 1\nb: 2\na: 3\n", "t.yaml:3: duplicate key \"a\", already written on line 1"},
      {"a:\n\tb: 1\n", "t.yaml:2: indented with a tab"},
      {"a:\n\u00a0\u00a0b: 1\n", "t.yaml:2: a no-break space"},
      {"a:\u00a01\n", "t.yaml:1: a no-break space"},
      {"a: 1 # note\rb: 2\r", "t.yaml:1: the line ends in a bare carriage return"},
      {"a: 1\ncolor: #ff0000\n\nb: 2\n", "t.yaml:2: color: the value is empty"},
      {"a: ''\n", "t.yaml:1: a: the value is empty"},
      {"a:\n  - x\n  - ~\n", "t.yaml:3: an item or a key is empty"},
      {"a: 1\n---\nb: 2\n", "t.yaml:2: a second YAML document"},
      {"{a: 1}, b", "t.yaml:1: a second YAML document"},
      {"# nothing\n", "t.yaml:1: there are no settings"},
      {"a: 1\nb: c: d\n", "t.yaml:2: not valid YAML"},
      {"a: &a [*a]\n", "t.yaml:1: an alias cannot contain itself"},
      {"a: {<<: 3}\n", "t.yaml:1: a: << takes a map"},
      {"[a]: 1\n", "t.yaml:1: a key must be a name"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(parse_refusal(text), StartsWith(message));
}

TEST(Setting, RefusesRunawayAliasesAndNesting) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 60; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(parse_refusal(bomb), HasSubstr("aliases expand"));
  EXPECT_THAT(parse_refusal(std::string(5000, '[') + std::string(5000, ']')), HasSubstr("nested"));
}

TEST(Setting, NeverRepeatsAPassword) {
  for (const char* text :
       {"{password: ab,sesame}", "password: *sesame", "password: !sesame", "password: &sesame",
        "password: \"\\xsesame\"", "{user: a, password:sesame}", "password=sesame: 1",
        "rtsp://a:sesame@host: 1", "user: rtsp://a:sesame@host",
        "{user: rtsp://a:b,sesame@host}"}) {
    EXPECT_THAT(refusal([&] {
                  yaml(text).allow_keys({"user"});
                  yaml(text).require("user").integer(0, 1);
                }),
                AllOf(StartsWith("t.yaml:1: "), Not(HasSubstr("sesame"))))
        << text;
  }
}

TEST(Setting, NamesTheNearestValidName) {
  const Setting map = yaml("size: 3\naproximate: true\n");
  EXPECT_EQ(refusal([&] { map.allow_keys({"size", "approximate"}); }),
            "t.yaml:2: unknown key \"aproximate\"; did you mean \"approximate\"? "
            "Allowed: size, approximate");
  EXPECT_EQ(refusal([&] { yaml("v: pigeon").require("v").one_of({"tcp", "udp"}); }),
            "t.yaml:1: v: unknown name \"pigeon\"; allowed: tcp, udp");
}

TEST(Setting, GuessesOnlyAtACloseName) {
  const std::vector<std::string_view> names{"dir", "path", "keep", "max_size", "qp"};
  for (const char* far : {"audio", "width", "when", "max_fps", "size", "id", "q", ""}) {
    EXPECT_THAT(advise(far, names), StartsWith("allowed: ")) << far;
  }
  for (const char* near : {"dirs", "paht", "Keep", "maxsize", "max-szie", "QP"}) {
    EXPECT_THAT(advise(near, names), StartsWith("did you mean")) << near;
  }
}

TEST(Setting, SaysWhatANumberMayBe) {
  for (const char* value : {"11", "-1", "2.5", "0x5", "nan", "5px", "1e99"}) {
    EXPECT_EQ(refusal([&] { yaml(fmt::format("n: {}", value)).require("n").integer(0, 10); }),
              fmt::format("t.yaml:1: n: must be a whole number from 0 to 10, not \"{}\"", value));
  }
  EXPECT_EQ(yaml("-.5").number(-1, 1), -0.5);
  EXPECT_THAT(refusal([] { yaml("0,5").number(0, 1); }), HasSubstr("a number from 0 to 1"));
}

TEST(Setting, ReadsFlags) {
  EXPECT_TRUE(yaml("True").flag());
  EXPECT_FALSE(yaml("no").flag());
  EXPECT_THAT(refusal([] { yaml("maybe").flag(); }), HasSubstr("true or false"));
}

TEST(Setting, ReadsNamedItems) {
  const auto items = yaml("- sobel\n- median: {size: 5}\n- median: 1\n  size: 5\n").items();
  EXPECT_EQ(items[0].named().key.text(), "sobel");
  EXPECT_EQ(refusal([&] { items[0].named().value.require("box"); }),
            "t.yaml:1: sobel: \"box\" is required");
  EXPECT_EQ(items[1].named().value.require("size").integer(1, 31), 5);
  EXPECT_THAT(refusal([&] { items[2].named(); }), StartsWith("t.yaml:3: each item must be one"));
  EXPECT_THAT(refusal([] { yaml("median:{size:5}").named(); }), HasSubstr("a space after"));
}

TEST(Setting, DefaultsFillOnlyWhatIsMissing) {
  const Setting camera = yaml("{user: own, password: own}")
                             .with_defaults(yaml("{user: all, password_file: f, transport: udp}"));
  EXPECT_EQ(camera.require("user").text(), "own");
  EXPECT_EQ(camera.require("transport").text(), "udp");
  EXPECT_FALSE(camera.find("password_file"));
}

TEST(Setting, SaysWhyAFileCannotBeRead) {
  EXPECT_EQ(refusal([] { Setting::load("/no/such.yaml"); }),
            "cannot read /no/such.yaml: No such file or directory");
  EXPECT_EQ(refusal([] { Setting::load("/"); }), "cannot read /: Is a directory");
  EXPECT_THAT(refusal([] { Setting::load("/dev/zero"); }), HasSubstr("limit of 1 MiB"));
}

}  // namespace
}  // namespace cutwater
