#include "tests/cuts/libmaxflow.hpp"

#include <algorithm>

#include <maxflow.h>

#include "tests/cuts/graphs.hpp"

namespace cutwater::test {

PeerCut libmaxflow_cut(const CutGraph& graph) {
  using Peer = maxflow::Graph_III;
  const auto [width, height] = graph.bias.size();
  const OwnedPlane mask = host_grid<std::uint8_t>({width, height});

  const auto started = Clock::now();
  Peer peer(width * height, 2 * width * height);
  peer.add_node(width * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int node = y * width + x;
      const int bias = graph.bias.at(x, y);
      const int right = graph.right.at(x, y);
      const int down = graph.down.at(x, y);
      peer.add_tweights(node, std::max(bias, 0), std::max(-bias, 0));
      if (x + 1 < width) peer.add_edge(node, node + 1, right, right);
      if (y + 1 < height) peer.add_edge(node, node + width, down, down);
    }
  }
  const auto built = Clock::now();
  peer.maxflow();
  const auto solved = Clock::now();

  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      // The second argument is the side of the nodes that could be on either.
      mask.at(x, y) = peer.what_segment(y * width + x, Peer::SOURCE) == Peer::SOURCE ? 255 : 0;
    }
  }
  return {mask, built - started, solved - built};
}

}  // namespace cutwater::test
