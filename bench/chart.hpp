#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/picture/geometry.hpp"

namespace cutwater::bench {

/// Lines over a logarithmic y axis. Its texts are the program's own, and free of markup.
struct Chart {
  struct Series {
    std::string name;
    std::vector<Point> points;       ///< Ours, drawn solid.
    std::vector<Point> peer_points;  ///< Dashed, in the same colour.
  };

  std::string title;
  std::string x_label;
  std::string peer_name;
  std::vector<Series> series;

  void save_svg(const std::filesystem::path& file) const;
};

}  // namespace cutwater::bench
