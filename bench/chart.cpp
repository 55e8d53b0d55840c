#include "bench/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/os.h>

namespace cutwater::bench {
namespace {

constexpr Size canvas{760, 400};
constexpr Box plot{56, 40, 540, 352};
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

/// Whole decades of y, and a tick at every x that has a point.
struct Axes {
  std::set<double> ticks;
  int lowest_decade = 99;
  int highest_decade = -99;

  void include(const std::vector<Point>& points) {
    for (const Point point : points) {
      const auto decade = static_cast<int>(std::floor(std::log10(point.y)));
      lowest_decade = std::min(lowest_decade, decade);
      highest_decade = std::max(highest_decade, decade + 1);
      ticks.insert(point.x);
    }
  }

  double x(double value) const {
    const double span = *ticks.rbegin() - *ticks.begin();
    return std::lerp(plot.x0, plot.x1, span > 0 ? (value - *ticks.begin()) / span : 0.5);
  }

  double y(double value) const {
    return std::lerp(plot.y1, plot.y0,
                     (std::log10(value) - lowest_decade) / (highest_decade - lowest_decade));
  }
};

std::string text(Point at, std::string_view anchor, std::string_view content) {
  return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}'>{}</text>\n", at.x, at.y, anchor,
                     content);
}

std::string line(const std::vector<Point>& points, std::string_view colour, bool dashed = false) {
  if (points.empty()) return "";
  std::string path;
  for (const Point point : points) path += fmt::format("{:.0f},{:.1f} ", point.x, point.y);
  return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'{}/>\n", path,
                     colour, dashed ? " stroke-dasharray='5 4'" : "");
}

std::string grid(const Axes& axes) {
  std::string svg;
  for (int decade = axes.lowest_decade; decade <= axes.highest_decade; ++decade) {
    const double value = std::pow(10, decade);
    const double y = axes.y(value);
    svg += line({{plot.x0, y}, {plot.x1, y}}, "#eee");
    svg += text({plot.x0 - 8, y + 4}, "end", fmt::format("{:g}", value));
  }
  for (const double tick : axes.ticks) {
    svg += text({axes.x(tick), plot.y1 + 18}, "middle", fmt::format("{:g}", tick));
  }
  return svg;
}

std::string legend(std::size_t place, std::string_view name, std::string_view colour, bool dashed) {
  const double y = plot.y0 + 22.0 * static_cast<double>(place);
  return line({{plot.x1 + 20, y}, {plot.x1 + 44, y}}, colour, dashed) +
         text({plot.x1 + 50, y + 4}, "start", name);
}

}  // namespace

void Chart::save_svg(const std::filesystem::path& file) const {
  Axes axes;
  for (const Series& one : series) {
    axes.include(one.points);
    axes.include(one.peer_points);
  }
  const auto placed = [&](std::vector<Point> points) {
    for (Point& point : points) point = {axes.x(point.x), axes.y(point.y)};
    return points;
  };

  std::string svg = grid(axes) + text({plot.x0, 22}, "start", title) +
                    text({(plot.x0 + plot.x1) / 2, plot.y1 + 38}, "middle", x_label);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const char* colour = colours[i % colours.size()];
    svg += line(placed(series[i].points), colour) +
           line(placed(series[i].peer_points), colour, true) +
           legend(i, series[i].name, colour, false);
  }
  if (!peer_name.empty()) svg += legend(series.size(), peer_name, "#555", true);

  fmt::output_file(file.string())
      .print(
          "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
          "font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
          canvas.width, canvas.height, svg);
}

}  // namespace cutwater::bench
