// Seeded properties of the reading of stages, from a config and from --stage.

#include <random>

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "core/settings/setting.hpp"
#include "stages/stages.hpp"
#include "tests/support/refusal.hpp"

namespace cutwater::test {
namespace {

struct WrittenStage {
  std::string name;
  std::vector<std::pair<std::string, std::string>> settings;
};

class StageParsing : public testing::TestWithParam<unsigned> {
 protected:
  int number(int min, int max) { return std::uniform_int_distribution(min, max)(random); }

  std::string odd() { return std::to_string(2 * number(1, 15) + 1); }

  std::string share(int min, int max) { return fmt::format("{}", number(min, max) / 100.0); }

  std::string one_of(const std::vector<std::string>& words) {
    return words[random() % words.size()];
  }

  /// A valid list. It starts with `graphcut`, so that any stage may follow.
  std::vector<WrittenStage> some_stages() {
    std::vector<WrittenStage> stages{
        {"graphcut", {{"smoothness", std::to_string(number(0, 1000))}}}};
    for (int count = number(1, 6); count > 0; --count) {
      const std::vector<WrittenStage> choices{
          {"sobel", {{"norm", one_of({"mean", "l1", "l2"})}}},
          {"median", {{"size", odd()}, {"approximate", one_of({"true", "false"})}}},
          {"gaussian",
           {{"size", fmt::format("[{}, {}]", odd(), odd())}, {"sigma", share(50, 900)}}},
          {"convolve", {{"kernel", fmt::format("[[1, {}, 1]]", odd())}, {"planes", "luma"}}},
          {"adjust", {{"gain", share(0, 200)}, {"offset", std::to_string(number(-99, 99))}}},
          {"scale", {{"width", std::to_string(number(1, 8192))}}},
          {"crop", {{"box", fmt::format("[{}, 0, {}, 1]", share(0, 40), share(60, 100))}}},
          {"overlay", {{"style", one_of({"outline", "tint"})}, {"color", one_of({"red", "blue"})}}},
          {"cutout", {}},
          {"redact", {{"style", one_of({"pixelate", "blur"})}, {"hold", odd() + "00ms"}}}};
      stages.push_back(choices[random() % choices.size()]);
    }
    return stages;
  }

  static std::string as_argument(const WrittenStage& stage) {
    if (stage.settings.empty()) return stage.name;
    std::vector<std::string> pairs;
    pairs.reserve(stage.settings.size());
    for (const auto& [key, value] : stage.settings)
      pairs.push_back(fmt::format("{}: {}", key, value));
    return fmt::format("{}: {{{}}}", stage.name, fmt::join(pairs, ", "));
  }

  /// In block style, with the order of keys, quotes, comments and line ends left to chance.
  std::string as_file(std::vector<WrittenStage> stages) {
    const std::string end = one_of({"\n", "\r\n", "  # note\n", "\n\n"});
    std::string text = one_of({"", "\ufeff", "---\n"});
    for (WrittenStage& stage : stages) {
      text += fmt::format("- {}{}{}", stage.name, stage.settings.empty() ? "" : ":", end);
      std::ranges::shuffle(stage.settings, random);
      for (const auto& [key, value] : stage.settings) {
        const std::string quote = value.starts_with('[') ? "" : one_of({"", "'", "\""});
        text += fmt::format("    {0}: {1}{2}{1}{3}", key, quote, value, end);
      }
    }
    return text;
  }

  static Stages read_arguments(const std::vector<WrittenStage>& stages) {
    std::vector<Setting> items;
    items.reserve(stages.size());
    for (const WrittenStage& stage : stages) {
      items.push_back(Setting::parse_argument(as_argument(stage), "--stage"));
    }
    return read_stages(items);
  }

  static Stages read_file(const std::string& text) {
    return read_stages(Setting::parse(text, "file").items());
  }

  std::mt19937 random{GetParam()};
};

TEST_P(StageParsing, AFileInAnySpellingReadsAsTheArgumentsDo) {
  for (int round = 0; round < 200; ++round) {
    const auto written = some_stages();
    const std::string file = as_file(written);
    const Stages stages = read_file(file);
    ASSERT_TRUE(stages == read_arguments(written)) << file;
    ASSERT_EQ(stages.size(), written.size());
    for (std::size_t i = 0; i < stages.size(); ++i)
      ASSERT_EQ(stage_name(stages[i]), written[i].name);
  }
}

TEST_P(StageParsing, NoBadValueOrMisspeltKeyPassesUnnamed) {
  for (int round = 0; round < 200; ++round) {
    auto written = some_stages();
    auto& settings = written[random() % written.size()].settings;
    if (settings.empty()) continue;
    auto& [key, value] = settings[random() % settings.size()];
    if (round % 2 == 0) {
      value = one_of({"1e99", "-1e99", "nan", "3px", "[[[]]]"});
    } else {
      key.insert(key.begin() + number(0, 3), 'q');
    }
    const std::string file = as_file(written);
    ASSERT_THAT(refusal([&] { read_file(file); }), testing::ContainsRegex("^file:[0-9]+: .*" + key))
        << file;
  }
}

TEST_P(StageParsing, ASlipOfTheHandGivesStagesOrAMessageWithALine) {
  constexpr std::string_view keys = "[]{}:,-#&*!'\" \t\n0.e";
  for (int round = 0; round < 500; ++round) {
    std::string file = as_file(some_stages());
    file.replace(random() % file.size(), number(0, 3), number(0, 2), keys[random() % keys.size()]);
    ASSERT_THAT(refusal([&] { read_file(file); }),
                testing::ContainsRegex(R"(^(file:[0-9]+: |\(accepted\)$))"))
        << file;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, StageParsing, testing::Values(1U, 2U));

}  // namespace
}  // namespace cutwater::test
