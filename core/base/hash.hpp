#pragma once

#include <cstdint>
#include <string_view>

namespace cutwater {

/// FNV-1a, which unlike `std::hash` is the same in every build, and so can be stored.
constexpr std::uint64_t stable_hash(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace cutwater
