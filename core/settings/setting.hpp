#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cutwater {

/// One value of a config or of `--stage`, which knows where it was written. Every reader throws a
/// UsageError with the file, the line and what is allowed. It is immutable and cheap to copy.
class Setting {
 public:
  struct Node;
  struct Entry;

  static Setting load(const std::filesystem::path& file);
  /// `origin` stands for the file name in messages. Relative paths start at the working folder.
  static Setting parse(std::string_view yaml, std::string origin);
  /// YAML from the command line. Messages give `flag` in place of file and line.
  static Setting parse_argument(std::string_view yaml, std::string flag);
  /// A single value from the command line, taken as it is.
  static Setting argument(std::string text, std::string flag);

  /// Throws `FILE:LINE: KEY: problem`.
  [[noreturn]] void fail(std::string_view problem) const;
  /// Fails with `must be ALLOWED, not "VALUE"`. Not for secrets, though a URL is never repeated.
  [[noreturn]] void expected(std::string_view allowed) const;

  bool is_list() const;
  bool is_map() const;

  std::string text() const;
  bool flag() const;
  int integer(int min, int max) const;
  double number(double min, double max) const;
  /// Relative paths start at the config's folder.
  std::filesystem::path path() const;

  template <class T>
  T choice(std::initializer_list<std::pair<std::string_view, T>> options) const {
    std::vector<std::string_view> names;
    for (const auto& option : options) names.push_back(option.first);
    return std::data(options)[one_of(names)].second;
  }

  /// The index of this value among `names`.
  std::size_t one_of(const std::vector<std::string_view>& names) const;

  std::vector<Setting> items() const;
  /// A map's keys and values, in the order written.
  std::vector<Entry> entries() const;

  /// Requires a map with no key but these.
  void allow_keys(const std::vector<std::string_view>& keys) const;
  std::optional<Setting> find(std::string_view key) const;
  Setting require(std::string_view key) const;

  /// Reads a stage or an output: a bare name, whose value is then an empty map, or `name: {...}`.
  Entry named() const;

  /// This map, and the entries of `defaults` that it lacks. KEY and KEY_file replace each other.
  Setting with_defaults(const Setting& defaults) const;
  Setting without_keys_starting(std::string_view prefix) const;

 private:
  explicit Setting(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  /// The node, which must be a map.
  const Node& map() const;

  std::shared_ptr<const Node> node_;
};

struct Setting::Entry {
  Setting key;
  Setting value;
};

}  // namespace cutwater
