#include "tests/cuts/graphs.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

namespace cutwater::test {
namespace {

/// The standard's distributions differ between libraries; its engines do not.
class RandomSource {
 public:
  explicit RandomSource(unsigned seed) : engine_(seed) {}

  int roll(int min, int max) { return min + static_cast<int>(engine_() % (max - min + 1)); }

 private:
  std::mt19937 engine_;
};

OwnedGrid<std::int16_t> costs(Size size, Size used, const Cost& cost) {
  const auto grid = host_grid<std::int16_t>(size);
  RandomSource junk(1);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < grid.stride; ++x) {
      grid.at(x, y) = x < used.width && y < used.height ? cost(x, y) : junk.roll(-32768, 32767);
    }
  }
  return grid;
}

struct Disc {
  int x, y, radius;

  bool holds(int px, int py) const {
    return (px - x) * (px - x) + (py - y) * (py - y) <= radius * radius;
  }
};

/// Numbers the cells from 1 along a clockwise spiral that starts in the top left corner.
OwnedGrid<int> spiral_order(Size size) {
  const auto order = host_grid<int>(size);
  const auto is_free = [&](int x, int y) {
    return x >= 0 && x < size.width && y >= 0 && y < size.height && order.at(x, y) == 0;
  };
  int x = 0, y = 0, dx = 1, dy = 0;
  for (std::size_t number = 1; number <= size.area(); ++number) {
    order.at(x, y) = static_cast<int>(number);
    if (!is_free(x + dx, y + dy)) dx = -std::exchange(dy, dx);
    x += dx;
    y += dy;
  }
  return order;
}

}  // namespace

OwnedCutGraph make_graph(Size size, const Cost& bias, const Cost& right, const Cost& down) {
  return {costs(size, size, bias), costs(size, {size.width - 1, size.height}, right),
          costs(size, {size.width, size.height - 1}, down)};
}

OwnedCutGraph copy_graph(const CutGraph& host_graph) {
  const auto from = [](Grid<std::int16_t> grid) {
    return [grid](int x, int y) { return grid.at(x, y); };
  };
  return make_graph(host_graph.bias.size(), from(host_graph.bias), from(host_graph.right),
                    from(host_graph.down));
}

OwnedCutGraph random_graph(Size size, CostRange bias, CostRange pairs, unsigned seed) {
  RandomSource dice(seed);
  const auto from = [&](CostRange range) {
    return [&dice, range](int, int) { return dice.roll(range.min, range.max); };
  };
  return make_graph(size, from(bias), from(pairs), from(pairs));
}

OwnedCutGraph blob_graph(Size size, int label_cost, int noise, int smoothness, unsigned seed) {
  RandomSource dice(seed);
  std::vector<Disc> objects(12);
  for (Disc& object : objects) {
    object = {dice.roll(0, size.width), dice.roll(0, size.height),
              dice.roll(1, size.height / 8 + 1)};
  }
  const auto bias = [&](int x, int y) {
    const bool inside = std::ranges::any_of(objects, [&](Disc disc) { return disc.holds(x, y); });
    return (inside ? label_cost : -label_cost) + dice.roll(-noise, noise);
  };
  const auto pair = [&](int, int) { return dice.roll(smoothness / 2, smoothness); };
  return make_graph(size, bias, pair, pair);
}

OwnedCutGraph stroke_graph(Size size, unsigned seed) {
  RandomSource dice(seed);
  const Disc object{size.width / 2, size.height / 2, std::min(size.width, size.height) / 3};
  const auto bias = [&](int x, int y) {
    if (x == 0 || y == 0 || x == size.width - 1 || y == size.height - 1) return -decisive_bias;
    return y == object.y && std::abs(x - object.x) < object.radius * 3 / 4 ? decisive_bias : 0;
  };
  const auto towards = [&](int dx, int dy) {
    return [&, dx, dy](int x, int y) {
      const bool outline = object.holds(x, y) != object.holds(x + dx, y + dy);
      return outline ? dice.roll(0, 30) : dice.roll(20, 100);
    };
  };
  return make_graph(size, bias, towards(1, 0), towards(0, 1));
}

OwnedCutGraph spiral_graph(Size size, int lane, unsigned seed) {
  RandomSource dice(seed);
  const auto order = spiral_order({divide_up(size.width, lane), divide_up(size.height, lane)});
  const int length = static_cast<int>(order.size().area());
  const int weakest = dice.roll(length / 2, length * 3 / 4);
  const auto cell = [&](int x, int y) { return order.at(x / lane, y / lane); };
  const auto bias = [&](int x, int y) {
    if (cell(x, y) == 1) return decisive_bias;
    return cell(x, y) == length ? -decisive_bias : 0;
  };
  const auto towards = [&](int dx, int dy) {
    return [&, dx, dy](int x, int y) {
      const int here = cell(x, y);
      const int there = cell(x + dx, y + dy);
      if (std::abs(here - there) > 1) return 0;
      return here != there && std::min(here, there) == weakest ? 1 : dice.roll(500, max_pair_cost);
    };
  };
  return make_graph(size, bias, towards(1, 0), towards(0, 1));
}

}  // namespace cutwater::test
