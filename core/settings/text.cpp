#include "core/settings/text.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <numeric>
#include <system_error>

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace cutwater {
namespace {

/// Levenshtein's distance.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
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
  const std::string typed = lower_case(wrong.substr(0, 64));
  const auto distance = [&](std::string_view name) {
    return edit_distance(typed, lower_case(name));
  };
  const std::string_view nearest = std::ranges::min(names, {}, distance);
  if (2 * distance(nearest) > std::max(typed.size(), nearest.size()) + 1) {
    return fmt::format("allowed: {}", fmt::join(names, ", "));
  }
  return fmt::format("did you mean \"{}\"? Allowed: {}", nearest, fmt::join(names, ", "));
}

}  // namespace cutwater
