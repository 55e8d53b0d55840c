#include "stages/restore/solver/multigrid.hpp"

#include <algorithm>
#include <memory>

namespace cutwater::solver {
namespace {

float links_of(const Network& network, int x, int y) {
  const Network::Node node = network.find(x, y);
  return node.east + node.south + network.find(x - 1, y).east + network.find(x, y - 1).south;
}

/// Whether some node is too far from known values for smoothing alone to settle it.
bool needs_coarser(const Network& network) {
  for (int y = 0; y < network.size.height; ++y) {
    for (int x = 0; x < network.size.width; ++x) {
      if (links_of(network, x, y) > 3 * network.find(x, y).ground) return true;
    }
  }
  return false;
}

/// Joins 2x2 blocks of nodes that are `spacing` samples apart. Parallel conductances add up, and
/// then fall as their paths grow: twofold between nodes, and less towards the known values, which
/// lie half a sample outside the blocks at every level.
Network coarsened(const Network& fine, int spacing) {
  const float ground_share = (spacing + 1.0F) / (2 * spacing + 1);
  Network coarse(tiles(fine.size, 2, 2));
  for (int y = 0; y < fine.size.height; ++y) {
    for (int x = 0; x < fine.size.width; ++x) {
      const Network::Node node = fine.find(x, y);
      Network::Node& block = coarse.at(x / 2, y / 2);
      if (x % 2 == 1) block.east += node.east / 2;
      if (y % 2 == 1) block.south += node.south / 2;
      block.ground += node.ground * ground_share;
    }
  }
  return coarse;
}

}  // namespace

Network::Node Network::find(int x, int y) const {
  const bool inside = x >= 0 && x < size.width && y >= 0 && y < size.height;
  return inside ? nodes[y * size.width + x] : Node{};
}

Hierarchy::Hierarchy(Network network, StepContext& context) {
  add_level(network, context);
  for (int spacing = 1; needs_coarser(network); spacing *= 2) {
    network = coarsened(network, spacing);
    add_level(network, context);
    ++multigrid_.coarsest;
  }
  add_level(Network(tiles(network.size, 2, 2)), context);
  multigrid_.residual = multigrid_.levels[0].residual();
}

void Hierarchy::add_level(const Network& network, StepContext& context) {
  const Size size = GridLevel::storage_for(network.size);
  const auto host =
      grid_over<float>(std::make_shared<float[]>(grid_bytes<float>(size) / sizeof(float)), size);
  const FivePoint matrix = GridLevel(host, network.size).matrix();
  constexpr Size margin = GridLevel::margin;
  for (int y = -margin.height; y < matrix.diagonal.height + margin.height; ++y) {
    for (int x = -margin.width; x < matrix.diagonal.width + margin.width; ++x) {
      const Network::Node node = network.find(x, y);
      const float diagonal = node.ground + links_of(network, x, y);
      matrix.diagonal.at(x, y) = diagonal > 0 ? diagonal : 1;
      matrix.east.at(x, y) = node.east;
      matrix.south.at(x, y) = node.south;
    }
  }
  const OwnedGrid<float> uploaded = context.upload(host);
  multigrid_.levels[storage_.size()] = GridLevel(uploaded, network.size);
  storage_.push_back(uploaded.owner);
}

}  // namespace cutwater::solver
