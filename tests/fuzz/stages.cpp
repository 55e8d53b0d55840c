// The arguments of --stage, one to a line.

#include "stages/stages.hpp"

#include <sstream>

#include "core/settings/setting.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  const std::string message = refusal([&] {
    std::vector<Setting> items;
    std::istringstream lines{std::string(input)};
    for (std::string line; std::getline(lines, line);) {
      items.push_back(Setting::parse_argument(line, "--stage"));
    }
    const Stages stages = read_stages(items);
    require(stages.size() == items.size());
    // A reload relies on this to tell that nothing has changed.
    require(stages == read_stages(items));
  });
  require(message.empty() || message.starts_with("--stage: "));
}
