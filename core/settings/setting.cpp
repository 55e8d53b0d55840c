#include "core/settings/setting.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/node.hpp"
#include "core/settings/text.hpp"

namespace cutwater {
namespace {

using Kind = Setting::Node::Kind;

/// `password` and `password_file` are two ways to write one setting.
std::string_view setting_of(std::string_view key) {
  constexpr std::string_view suffix = "_file";
  return key.ends_with(suffix) ? key.substr(0, key.size() - suffix.size()) : key;
}

}  // namespace

void Origin::fail(int line, std::string_view problem) const {
  if (!has_lines) throw UsageError(fmt::format("{}: {}", name, problem));
  throw UsageError(fmt::format("{}:{}: {}", name, line, problem));
}

void Setting::Node::fail(std::string_view problem) const {
  origin->fail(line, label.empty() ? std::string(problem) : fmt::format("{}: {}", label, problem));
}

Setting Setting::load(const std::filesystem::path& file) {
  return Setting(parse_yaml(read_small_file(file),
                            {file.string(), std::filesystem::absolute(file).parent_path()}));
}

Setting Setting::parse(std::string_view yaml, std::string origin) {
  return Setting(parse_yaml(yaml, {.name = std::move(origin)}));
}

Setting Setting::parse_argument(std::string_view yaml, std::string flag) {
  return Setting(parse_yaml(yaml, {.name = std::move(flag), .has_lines = false}));
}

Setting Setting::argument(std::string text, std::string flag) {
  auto origin = std::make_shared<const Origin>(Origin{.name = std::move(flag), .has_lines = false});
  if (text.empty()) origin->fail(1, "the value is empty");
  return Setting(
      std::make_shared<const Node>(Node{.origin = std::move(origin), .text = std::move(text)}));
}

void Setting::fail(std::string_view problem) const { node_->fail(problem); }

void Setting::expected(std::string_view allowed) const {
  if (is_list()) fail(fmt::format("must be {}, not this list", allowed));
  if (is_map()) fail(fmt::format("must be {}, not a map", allowed));
  const std::string found = mention(node_->text);
  fail(fmt::format("must be {}{}{}", allowed, found.empty() ? "" : ", not", found));
}

bool Setting::is_list() const { return node_->kind == Kind::list; }

bool Setting::is_map() const { return node_->kind == Kind::map; }

std::string Setting::text() const {
  if (node_->kind != Kind::scalar) expected("a single value");
  if (node_->text.find('\0') != std::string::npos) fail("must not hold a null character");
  return node_->text;
}

bool Setting::flag() const {
  const std::string word = lower_case(node_->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  expected("true or false");
}

int Setting::integer(int min, int max) const {
  const auto value = parse_integer(node_->text, min, max);
  if (!value) expected(fmt::format("a whole number from {} to {}", min, max));
  return *value;
}

double Setting::number(double min, double max) const {
  const auto value = parse_number(node_->text);
  if (!value || *value < min || *value > max) {
    expected(fmt::format("a number from {} to {}", min, max));
  }
  return *value;
}

std::filesystem::path Setting::path() const {
  if (text().starts_with("~/")) fail("only a shell knows ~; write the whole path");
  return node_->origin->folder / text();
}

std::size_t Setting::one_of(const std::vector<std::string_view>& names) const {
  const std::string name = text();
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  fail(fmt::format("unknown name{}; {}", mention(name), advise(name, names)));
}

std::vector<Setting> Setting::items() const {
  if (!is_list()) fail("must be a list: [a, b], or lines that start with \"- \"");
  std::vector<Setting> items;
  items.reserve(node_->items.size());
  for (const auto& item : node_->items) items.push_back(Setting(item));
  return items;
}

const Setting::Node& Setting::map() const {
  if (!is_map()) fail("must be a map of `key: value`, with a space after each colon");
  return *node_;
}

std::vector<Setting::Entry> Setting::entries() const {
  std::vector<Entry> entries;
  for (const auto& [key, value] : map().entries) entries.push_back({Setting(key), Setting(value)});
  return entries;
}

void Setting::allow_keys(const std::vector<std::string_view>& keys) const {
  for (const auto& [key, value] : map().entries) {
    if (std::ranges::find(keys, key->text) != keys.end()) continue;
    key->fail(fmt::format("unknown key{}; {}", mention(key->text), advise(key->text, keys)));
  }
}

std::optional<Setting> Setting::find(std::string_view key) const {
  for (const auto& entry : map().entries) {
    if (entry.first->text == key) return Setting(entry.second);
  }
  return std::nullopt;
}

Setting Setting::require(std::string_view key) const {
  if (auto value = find(key)) return *value;
  fail(fmt::format("\"{}\" is required", key));
}

Setting::Entry Setting::named() const {
  if (node_->kind == Kind::scalar) {
    if (node_->text.find_first_of(":={") != std::string::npos) {
      fail("write settings as `name: {key: value}`, with a space after each colon");
    }
    return {*this, Setting(std::make_shared<const Node>(
                       Node{Kind::map, node_->origin, node_->line, node_->text}))};
  }
  if (node_->entries.size() != 1) {
    fail("each item must be one name, or `name: {...}` with its settings indented under it");
  }
  return entries().front();
}

Setting Setting::with_defaults(const Setting& defaults) const {
  Node merged = map();
  for (const auto& entry : defaults.map().entries) {
    const bool replaced = std::ranges::any_of(node_->entries, [&](const auto& own) {
      return setting_of(own.first->text) == setting_of(entry.first->text);
    });
    if (!replaced) merged.entries.push_back(entry);
  }
  return Setting(std::make_shared<const Node>(std::move(merged)));
}

Setting Setting::without_keys_starting(std::string_view prefix) const {
  Node rest = map();
  std::erase_if(rest.entries,
                [&](const auto& entry) { return entry.first->text.starts_with(prefix); });
  return Setting(std::make_shared<const Node>(std::move(rest)));
}

}  // namespace cutwater
