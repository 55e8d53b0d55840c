#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/settings/setting.hpp"

/// The tree behind `Setting`, for this folder alone.
namespace cutwater {

struct Origin {
  std::string name;              ///< What messages call the file.
  std::filesystem::path folder;  ///< Where relative paths start.
  bool has_lines = true;

  [[noreturn]] void fail(int line, std::string_view problem) const;
};

/// Immutable once built. Aliases and merges share nodes, and no value is empty.
struct Setting::Node {
  using Ptr = std::shared_ptr<const Node>;
  enum class Kind { scalar, list, map };

  Kind kind = Kind::scalar;
  std::shared_ptr<const Origin> origin;
  int line = 1;
  std::string label;  ///< Its key in the parent map, if that cannot be a secret.

  std::string text;
  std::vector<Ptr> items;
  std::vector<std::pair<Ptr, Ptr>> entries;

  [[noreturn]] void fail(std::string_view problem) const;
};

/// Reads one YAML document, with its aliases and merge keys resolved.
Setting::Node::Ptr parse_yaml(std::string_view yaml, Origin origin);

}  // namespace cutwater
