#include <algorithm>
#include <bit>
#include <functional>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "cpu/cut/max_flow.hpp"
#include "tests/cuts/footage.hpp"
#include "tests/cuts/gpu_cut.hpp"
#include "tests/cuts/graphs.hpp"
#include "tests/cuts/libmaxflow.hpp"
#include "tests/stages/harness.hpp"

namespace cutwater::test {
namespace {

constexpr Size full_hd{1920, 1080};

class CutTest : public StageTest {
 protected:
  /// The mask of the back end under test, written over noise.
  static OwnedPlane cut(const OwnedCutGraph& graph) {
    if (GetParam() == Backend::cuda) {
      static const auto cutter = make_gpu_cutter(*processor_of(Backend::cuda).cuda_device());
      return cutter->cut({graph}).masks.front();
    }
    OwnedPlane mask = random_plane(graph.bias.size(), 1);
    cpu::minimum_cut(graph, mask);
    const OwnedPlane without_avx2 = random_plane(graph.bias.size(), 2);
    cpu::minimum_cut(graph, without_avx2, cpu::InstructionSet::baseline);
    EXPECT_TRUE(same_samples(without_avx2, mask));
    return mask;
  }

  static testing::AssertionResult cuts_like_libmaxflow(const OwnedCutGraph& graph) {
    return same_samples(cut(graph), libmaxflow_cut(graph).mask)
           << fmt::format(" in a graph of {}x{}", graph.size().width, graph.size().height);
  }
};

INSTANTIATE_TEST_SUITE_P(, CutTest, testing::Values(Backend::cpu, Backend::cuda), backend_name);

Cost constant(int cost) {
  return [cost](int, int) { return cost; };
}

/// What the mask costs, less what it would cost to call everything background.
int cost_of(const CutGraph& graph, const std::function<bool(int x, int y)>& foreground) {
  const auto [width, height] = graph.bias.size();
  int cost = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (foreground(x, y)) cost -= graph.bias.at(x, y);
      if (x + 1 < width && foreground(x, y) != foreground(x + 1, y)) cost += graph.right.at(x, y);
      if (y + 1 < height && foreground(x, y) != foreground(x, y + 1)) cost += graph.down.at(x, y);
    }
  }
  return cost;
}

/// The definition itself: of all masks the cheapest, and of those the one with most foreground.
OwnedPlane best_of_all_masks(const CutGraph& graph) {
  const Size size = graph.bias.size();
  const auto mask_of = [&](unsigned bits) {
    return [&size, bits](int x, int y) { return (bits >> (y * size.width + x) & 1) * 255; };
  };
  return paint(size, mask_of(std::ranges::min(
                         std::views::iota(0U, 1U << size.area()), {}, [&](unsigned bits) {
                           return std::pair(cost_of(graph, mask_of(bits)), -std::popcount(bits));
                         })));
}

TEST_P(CutTest, ALonePixelStaysIfItPaysForItsOutline) {
  const auto lone_pixel = [](int bias) {
    const auto biases = [bias](int x, int y) { return x == 1 && y == 1 ? bias : -50; };
    return make_graph({3, 3}, biases, constant(10), constant(10));
  };
  const OwnedPlane nothing = plane_of({{0, 0, 0}, {0, 0, 0}, {0, 0, 0}});
  const OwnedPlane centre = plane_of({{0, 0, 0}, {0, 255, 0}, {0, 0, 0}});
  EXPECT_TRUE(same_samples(cut(lone_pixel(39)), nothing));
  EXPECT_TRUE(same_samples(cut(lone_pixel(40)), centre));
}

TEST_P(CutTest, FindsTheBestOfAllMasks) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const OwnedCutGraph graph = random_graph({4, 3}, {-4, 3}, {0, 2}, seed);
    const OwnedPlane best = best_of_all_masks(graph);
    ASSERT_TRUE(same_samples(cut(graph), best)) << "seed " << seed;
    ASSERT_TRUE(same_samples(libmaxflow_cut(graph).mask, best)) << "the oracle, seed " << seed;
  }
}

TEST_P(CutTest, RandomCostsAtAwkwardSizes) {
  unsigned seed = 0;
  for (const int width : {1, 2, 7, 31, 32, 33, 63, 64, 65, 129}) {
    for (const int height : {1, 2, 5, 31, 32, 33, 64, 97}) {
      for (const int smoothness : {3, 30, 300}) {
        ASSERT_TRUE(
            cuts_like_libmaxflow(random_graph({width, height}, {-30, 30}, {0, smoothness}, ++seed)))
            << "seed " << seed;
      }
    }
  }
}

TEST_P(CutTest, LongestRowAndColumn) {
  for (const Size size : {Size{max_picture_side, 1}, {1, max_picture_side}}) {
    EXPECT_TRUE(cuts_like_libmaxflow(random_graph(size, {-9, 9}, {100, max_pair_cost}, 1)));
  }
}

TEST_P(CutTest, ObjectsInNoiseAtFullHd) {
  for (const int smoothness : {30, 120, 960}) {
    EXPECT_TRUE(cuts_like_libmaxflow(blob_graph(full_hd, 30, 50, smoothness, smoothness)));
  }
}

TEST_P(CutTest, NoiseAtFullHd) {
  EXPECT_TRUE(cuts_like_libmaxflow(random_graph(full_hd, {-100, 100}, {0, 50}, 1)));
}

TEST_P(CutTest, ObjectsInNoiseAtUhd) {
  EXPECT_TRUE(cuts_like_libmaxflow(blob_graph(uhd, 30, 50, 60, 1)));
}

TEST_P(CutTest, WeakCostsWithStrongSmoothing) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    EXPECT_TRUE(cuts_like_libmaxflow(blob_graph({323, 245}, 2, 20, 20, seed)));
    EXPECT_TRUE(cuts_like_libmaxflow(random_graph({150, 110}, {-1, 1}, {999, 1000}, seed)));
  }
}

TEST_P(CutTest, StrokesOnly) { EXPECT_TRUE(cuts_like_libmaxflow(stroke_graph({640, 360}, 1))); }

TEST_P(CutTest, Spirals) {
  for (const int lane : {1, 2, 7}) {
    EXPECT_TRUE(cuts_like_libmaxflow(spiral_graph({201, 150}, lane, lane)));
  }
}

TEST_P(CutTest, TiesGoToTheForeground) {
  const Size size{70, 45};
  const auto all = [&](int value) { return paint(size, constant(value)); };
  const auto with_corners = [&](int first, int last) {
    const auto bias = [=](int x, int y) {
      return x + y == 0 ? first : (x + y == size.width + size.height - 2 ? last : 0);
    };
    return make_graph(size, bias, constant(5), constant(5));
  };
  EXPECT_TRUE(same_samples(cut(make_graph(size, constant(0), constant(0), constant(0))), all(255)));
  EXPECT_TRUE(same_samples(cut(with_corners(0, 0)), all(255)));
  EXPECT_TRUE(same_samples(cut(with_corners(7, -7)), all(255)));
  EXPECT_TRUE(same_samples(cut(with_corners(7, -8)), all(0)));
  for (unsigned seed = 0; seed < 10; ++seed) {
    EXPECT_TRUE(cuts_like_libmaxflow(random_graph(size, {-1, 1}, {0, 1}, seed)));
  }
}

TEST_P(CutTest, ExtremeCosts) {
  const Size size{131, 77};
  const Cost dearest = constant(max_pair_cost);
  const OwnedPlane dice = random_plane(size, 1);
  for (const int bias : {decisive_bias, decisive_bias - 1, decisive_bias - 2, max_pair_cost}) {
    const Cost chequered = [&](int x, int y) { return (x + y) % 2 == 0 ? bias : -bias; };
    const Cost scattered = [&](int x, int y) { return (dice.at(x, y) % 3 - 1) * bias; };
    for (const Cost& biases : {chequered, scattered, constant(bias), constant(-bias)}) {
      EXPECT_TRUE(cuts_like_libmaxflow(make_graph(size, biases, dearest, dearest))) << bias;
    }
  }
  EXPECT_TRUE(cuts_like_libmaxflow(
      random_graph(size, {-decisive_bias, decisive_bias}, {0, max_pair_cost}, 1)));
}

TEST_P(CutTest, RealFootage) {
  const auto check_frames = [](int first, const Graphcut& settings) {
    const auto graphs = footage_graphs(
        {.video = sample_footage(), .size = {768, 576}, .fps = 10, .first = first, .count = 3},
        settings);
    ASSERT_EQ(graphs.size(), 3U);
    for (const OwnedCutGraph& graph : graphs) {
      EXPECT_TRUE(cuts_like_libmaxflow(graph));
      EXPECT_FALSE(same_samples(cut(graph), paint(graph.size(), constant(0)))) << "nothing found";
    }
  };
  check_frames(50, {});
  check_frames(0, {.model = Graphcut::Model::threshold, .smoothness = 200, .level = 110});
}

/// What only the GPU's solver does.
class GpuCutTest : public StageTest {
 protected:
  static GpuCuts cut_and_check(const std::vector<OwnedCutGraph>& graphs, Duration slice) {
    GpuCuts cuts = make_gpu_cutter(*processor_of(Backend::cuda).cuda_device(), slice)->cut(graphs);
    for (std::size_t i = 0; i < graphs.size(); ++i) {
      EXPECT_TRUE(same_samples(cuts.masks[i], libmaxflow_cut(graphs[i]).mask)) << "graph " << i;
    }
    return cuts;
  }
};

INSTANTIATE_TEST_SUITE_P(, GpuCutTest, testing::Values(Backend::cuda), backend_name);

TEST_P(GpuCutTest, ABatchOfDifferentSizes) {
  std::vector<OwnedCutGraph> graphs;
  for (int i = 1; i <= 40; ++i) graphs.push_back(blob_graph({9 * i, 250 - 6 * i}, 9, 40, 50, i));
  cut_and_check(graphs, std::chrono::seconds(1));
}

TEST_P(GpuCutTest, ASolveThatYieldsAfterEveryPhaseIsStillExactAndHoldsNobodyUp) {
  const OwnedCutGraph easy = make_graph({90, 70}, constant(-1), constant(1), constant(1));
  const GpuCuts cuts = cut_and_check(
      {spiral_graph({150, 100}, 3, 1), easy, blob_graph({200, 120}, 2, 20, 20, 1)}, Duration{0});
  EXPECT_GT(cuts.slices[0], 10);
  EXPECT_EQ(cuts.slices[1], 1);
}

}  // namespace
}  // namespace cutwater::test
