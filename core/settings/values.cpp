#include "core/settings/values.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/text.hpp"

namespace cutwater {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto duration_units =
    std::to_array<Unit>({{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 1e-3}});

/// A number and one of the units, with or without a space between them.
std::optional<double> parse_quantity(std::string_view text, std::span<const Unit> units) {
  const std::size_t split = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_number(text.substr(0, split));
  const auto name = text.substr(std::min(text.find_first_not_of(' ', split), text.size()));
  const auto unit = std::ranges::find(units, name, &Unit::name);
  if (!number || unit == units.end()) return std::nullopt;
  return *number * unit->factor;
}

/// In the largest unit that leaves a whole number.
std::string format_duration(Duration duration) {
  if (duration == Duration::zero()) return "0s";
  const auto unit = std::find_if(duration_units.begin(), duration_units.end() - 1, [&](Unit each) {
    return duration % from_seconds(each.factor) == Duration::zero();
  });
  return fmt::format("{:g}{}", to_seconds(duration) / unit->factor, unit->name);
}

int read_odd_size(const Setting& setting) {
  constexpr int max_size = 31;
  const auto size = parse_number(setting.text());
  if (!size || *size > max_size || std::fmod(*size, 2) != 1) {
    setting.expected(fmt::format("an odd number from 1 to {}", max_size));
  }
  return static_cast<int>(*size);
}

template <std::size_t count>
std::array<double, count> read_coordinates(const Setting& setting, std::string_view form) {
  if (!setting.is_list() || setting.items().size() != count) setting.expected(form);
  std::array<double, count> values{};
  std::ranges::transform(setting.items(), values.begin(), [](const Setting& item) {
    const auto value = parse_number(item.text());
    if (!value || *value < 0 || *value > 1) item.expected("a share of the picture, from 0 to 1");
    return *value;
  });
  return values;
}

bool on_one_line(const Polygon& points) {
  const Point a = points.front();
  const Point b =
      std::ranges::max(points, {}, [&](Point p) { return std::hypot(p.x - a.x, p.y - a.y); });
  return std::ranges::all_of(points, [&](Point p) {
    return std::abs((b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x)) < 1e-12;
  });
}

std::string read_first_line(const Setting& setting) {
  const std::filesystem::path file = setting.path();
  std::string content;
  try {
    content = read_small_file(file);
  } catch (const UsageError& error) {
    setting.fail(error.what());
  }
  constexpr std::string_view byte_order_mark = "\ufeff";
  if (content.starts_with(byte_order_mark)) content.erase(0, byte_order_mark.size());
  std::string line = content.substr(0, content.find_first_of("\r\n"));
  if (line.empty()) setting.fail(fmt::format("the first line of {} is empty", file.string()));
  if (line.find('\0') != std::string::npos) {
    setting.fail(fmt::format("{} must be saved as UTF-8 text", file.string()));
  }
  return line;
}

}  // namespace

Duration read_duration(const Setting& setting, Duration min, Duration max) {
  const auto seconds = parse_quantity(setting.text(), duration_units);
  if (!seconds || *seconds < to_seconds(min) || *seconds > to_seconds(max)) {
    setting.expected(fmt::format("a duration from {} to {}, with a unit (ms, s, m, h or d)",
                                 format_duration(min), format_duration(max)));
  }
  return from_seconds(*seconds);
}

std::int64_t read_bytes(const Setting& setting) {
  constexpr auto units = std::to_array<Unit>({{"B", 1},
                                              {"kB", 1e3},
                                              {"KB", 1e3},
                                              {"MB", 1e6},
                                              {"GB", 1e9},
                                              {"TB", 1e12},
                                              {"KiB", 0x1p10},
                                              {"MiB", 0x1p20},
                                              {"GiB", 0x1p30},
                                              {"TiB", 0x1p40}});
  const auto bytes = parse_quantity(setting.text(), units);
  if (!bytes || *bytes < 1 || *bytes > 1e18) {
    setting.expected("a size above 0, with a unit (B, kB, MB, GB, TB, KiB, MiB, GiB or TiB)");
  }
  return std::llround(*bytes);
}

std::int64_t read_bitrate(const Setting& setting) {
  constexpr auto units = std::to_array<Unit>({{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}});
  const auto rate = parse_quantity(setting.text(), units);
  if (!rate || *rate < 1e4 || *rate > 1e9) {
    setting.expected("from 10k to 1000M bits a second, such as 500k or 4M");
  }
  return std::llround(*rate);
}

Rgb read_color(const Setting& setting) {
  const std::string text = setting.text();
  if (!text.starts_with('#')) {
    return setting.choice<Rgb>({{"black", {0, 0, 0}},
                                {"white", {255, 255, 255}},
                                {"grey", {128, 128, 128}},
                                {"gray", {128, 128, 128}},
                                {"red", {255, 0, 0}},
                                {"green", {0, 255, 0}},
                                {"blue", {0, 0, 255}},
                                {"yellow", {255, 255, 0}},
                                {"cyan", {0, 255, 255}},
                                {"magenta", {255, 0, 255}},
                                {"orange", {255, 165, 0}},
                                {"purple", {128, 0, 128}}});
  }
  unsigned bits = 0;
  const char* const end = text.data() + text.size();
  if (text.size() != 7 || std::from_chars(text.data() + 1, end, bits, 16).ptr != end) {
    setting.expected("a colour's name or \"#rrggbb\"");
  }
  return {static_cast<std::uint8_t>(bits >> 16), static_cast<std::uint8_t>(bits >> 8),
          static_cast<std::uint8_t>(bits)};
}

Size read_window(const Setting& setting) {
  if (!setting.is_list()) return {read_odd_size(setting), read_odd_size(setting)};
  const auto sides = setting.items();
  if (sides.size() != 2) setting.expected("an odd number or [width, height]");
  return {read_odd_size(sides[0]), read_odd_size(sides[1])};
}

Box read_box(const Setting& setting) {
  const auto [x0, y0, x1, y1] = read_coordinates<4>(setting, "[x0, y0, x1, y1]");
  if (x0 >= x1 || y0 >= y1) setting.fail("[x0, y0, x1, y1] needs x0 below x1 and y0 below y1");
  return {x0, y0, x1, y1};
}

Polygon read_polygon(const Setting& setting) {
  Polygon points;
  for (const Setting& item : setting.items()) {
    const auto [x, y] = read_coordinates<2>(item, "a point [x, y]");
    points.push_back({x, y});
  }
  if (points.size() < 3) setting.fail("a polygon needs three or more points [x, y]");
  if (on_one_line(points)) setting.fail("the polygon encloses nothing: its points lie on one line");
  return points;
}

std::vector<Polygon> read_polygons(const Setting& setting) {
  std::vector<Polygon> polygons;
  for (const Setting& item : setting.items()) {
    if (!item.is_list() || std::ranges::none_of(item.items(), &Setting::is_list)) {
      item.fail("must be a list of polygons, even for one: [[[x, y], [x, y], [x, y]]]");
    }
    polygons.push_back(read_polygon(item));
  }
  return polygons;
}

std::string read_name(const Setting& setting) {
  std::string name = setting.text();
  const bool safe = std::ranges::all_of(name, [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.');
  });
  if (!safe || name.size() > 64 || name.front() == '.' || name.front() == '-') {
    setting.expected("a name of up to 64 of A-Z a-z 0-9 _ - . that does not start with - or .");
  }
  return name;
}

std::optional<std::string> read_secret(const Setting& map, const std::string& key) {
  const auto value = map.find(key);
  const auto file = map.find(key + "_file");
  if (value && file) file->fail(fmt::format("write {0} or {0}_file, not both", key));
  if (value) return value->text();
  if (file) return read_first_line(*file);
  return std::nullopt;
}

}  // namespace cutwater
