#pragma once

#include <string_view>

#include "core/settings/setting.hpp"

namespace cutwater::daemon {

/// This instance's place among several that share cameras or files.
struct Shard {
  int index = 0;
  int count = 1;
  int rank_on_host = 0;  ///< Picks a GPU. It is `index` unless the scheduler says more.

  /// `I/N`, `auto`, or `auto/N` for schedulers that give an index but no count.
  static Shard read(const Setting& setting);

  /// By rendezvous hashing: a shard that is added takes cameras, and no others move.
  bool owns(std::string_view camera) const;
};

}  // namespace cutwater::daemon
