#include "core/settings/text.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <numeric>
#include <system_error>

#include <fmt/ranges.h>

#include "core/base/error.hpp"

namespace cutwater {
namespace {

/// Counts the letters that are added, left out or replaced, and the neighbours that are swapped.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(table[0].begin(), table[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    table[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      table[i][j] = std::min({replaced, table[i - 1][j] + 1, table[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

/// In lower case, and without the dashes and underscores that people leave out or mix up.
std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name.substr(0, 64));
  std::erase_if(letters, [](char c) { return c == '-' || c == '_'; });
  return letters;
}

}  // namespace

std::string read_small_file(const std::filesystem::path& file) {
  constexpr std::size_t max_bytes = 1 << 20;
  std::ifstream stream(file, std::ios::binary);
  std::string content(max_bytes + 1, '\0');
  if (!stream || stream.read(content.data(), std::ssize(content)).bad()) {
    throw UsageError(
        fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(errno)));
  }
  content.resize(stream.gcount());
  if (content.size() > max_bytes) {
    throw UsageError(fmt::format("{} is larger than the limit of 1 MiB", file.string()));
  }
  return content;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<int> parse_integer(std::string_view text, int min, int max) {
  const auto value = parse_number(text);
  if (!value || *value < min || *value > max || *value != std::floor(*value)) return std::nullopt;
  return static_cast<int>(*value);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  if (from.empty()) return text;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool fit_to_show(std::string_view text) {
  return text.size() <= 64 && std::ranges::none_of(text, [](unsigned char c) {
           return c <= ' ' || c == ':' || c == '@' || c == '=' || c == '\x7f';
         });
}

std::string mention(std::string_view text) {
  return fit_to_show(text) ? fmt::format(" \"{}\"", text) : "";
}

std::string advise(std::string_view wrong, const std::vector<std::string_view>& names) {
  if (names.empty()) return "none is allowed here";
  const std::string typed = letters_of(wrong);
  const auto distance = [&](std::string_view name) {
    return edit_distance(typed, letters_of(name));
  };
  const std::string_view nearest = std::ranges::min(names, {}, distance);
  // One slip in a short word, and two in a long one.
  const std::size_t length = std::max(typed.size(), letters_of(nearest).size());
  if (distance(nearest) > (length >= 8 ? 2 : length >= 3 ? 1 : 0)) {
    return fmt::format("allowed: {}", fmt::join(names, ", "));
  }
  return fmt::format("did you mean \"{}\"? Allowed: {}", nearest, fmt::join(names, ", "));
}

}  // namespace cutwater
