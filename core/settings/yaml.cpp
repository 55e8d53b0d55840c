// yaml-cpp's own tree keeps repeated keys, ignores `<<` and misplaces empty values, so ours is
// built from its parser's events.

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "core/settings/node.hpp"
#include "core/settings/text.hpp"

namespace cutwater {
namespace {

using namespace std::string_view_literals;
using Node = Setting::Node;

constexpr std::size_t max_depth = 32;
/// The size of the tree with every alias expanded: a value weighs 1, and 1 more for each 16
/// characters.
constexpr std::size_t max_weight = 4'000'000;

constexpr std::string_view quoting_hint =
    "text that starts with one of # & * ! % @ [ { or holds \": \" needs 'quotes'";

/// Receives one document's events.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const Origin> origin) : origin_(std::move(origin)) {}

  /// Null for an empty document.
  const Node::Ptr& root() const { return root_; }
  int first_line() const { return first_line_; }

  void OnDocumentStart(const YAML::Mark& mark) override { first_line_ = mark.line + 1; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    if (!open_.empty()) refuse_empty(mark);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) origin_->fail(mark.line + 1, "an alias cannot contain itself");
    weigh(found->second.weight, mark);
    add(found->second.node);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool untagged = tag == "?" || tag == "!" || tag.starts_with("tag:yaml.org,");
    if (!untagged) origin_->fail(mark.line + 1, "text that starts with ! needs 'quotes'");
    if (value.empty()) refuse_empty(mark);
    if (tag == "?" && (value.starts_with("\u201c") || value.starts_with("\u2018"))) {
      origin_->fail(mark.line + 1,
                    "curly quotes would be part of the value; write 'straight' ones");
    }
    open(Node::Kind::scalar, mark, anchor);
    open_.back().node.text = value;
    weigh(value.size() / 16, mark);
    close();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }

  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Kind::map, mark, anchor);
    open_.back().in_braces = style == YAML::EmitterStyle::Flow;
  }

  void OnMapEnd() override {
    merge(open_.back());
    close();
  }

 private:
  struct Unfinished {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t weight_before = 0;
    bool in_braces = false;
    Node::Ptr key;  ///< Waiting for its value.
    std::map<std::string_view, int> key_lines;
    std::vector<Node::Ptr> merged;
  };

  struct Anchored {
    Node::Ptr node;
    std::size_t weight = 0;
  };

  std::string next_label() const {
    if (open_.empty()) return {};
    const Unfinished& parent = open_.back();
    return parent.key && fit_to_show(parent.key->text) ? parent.key->text : parent.node.label;
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == max_depth) {
      origin_->fail(mark.line + 1, fmt::format("nested more than {} levels deep", max_depth));
    }
    open_.push_back(
        {.node = {.kind = kind, .origin = origin_, .line = mark.line + 1, .label = next_label()},
         .anchor = anchor,
         .weight_before = weight_});
    weigh(1, mark);
  }

  void close() {
    Unfinished done = std::move(open_.back());
    open_.pop_back();
    const auto node = std::make_shared<const Node>(std::move(done.node));
    if (done.anchor != YAML::NullAnchor) {
      anchors_[done.anchor] = {node, weight_ - done.weight_before};
    }
    add(node);
  }

  void add(const Node::Ptr& node) {
    if (open_.empty()) {
      root_ = node;
    } else if (Unfinished& parent = open_.back(); parent.node.kind == Node::Kind::list) {
      parent.node.items.push_back(node);
    } else if (!parent.key) {
      add_key(parent, node);
    } else if (const Node::Ptr key = std::exchange(parent.key, nullptr); key->text != "<<") {
      parent.node.entries.emplace_back(key, node);
    } else if (node->kind == Node::Kind::list) {
      parent.merged.insert(parent.merged.end(), node->items.begin(), node->items.end());
    } else {
      parent.merged.push_back(node);
    }
  }

  static void add_key(Unfinished& map, const Node::Ptr& key) {
    if (key->kind != Node::Kind::scalar) key->fail("a key must be a name, not a list or a map");
    map.key = key;
    if (key->text == "<<") return;
    const auto [first, is_new] = map.key_lines.emplace(key->text, key->line);
    if (is_new) return;
    key->fail(fmt::format("duplicate key{}, already written on line {}", mention(key->text),
                          first->second));
  }

  /// A map's own keys win, then those of the maps merged first.
  static void merge(Unfinished& map) {
    for (const Node::Ptr& other : map.merged) {
      if (other->kind != Node::Kind::map) map.node.fail("<< takes a map or a list of maps");
      for (const auto& [key, value] : other->entries) {
        if (map.key_lines.emplace(key->text, key->line).second) {
          map.node.entries.emplace_back(key, value);
        }
      }
    }
  }

  void weigh(std::size_t weight, const YAML::Mark& mark) {
    weight_ += weight;
    if (weight_ <= max_weight) return;
    origin_->fail(mark.line + 1, fmt::format("aliases expand to more than {} values", max_weight));
  }

  [[noreturn]] void refuse_empty(const YAML::Mark& mark) const {
    if (open_.empty()) origin_->fail(mark.line + 1, "there are no settings in it");
    const Unfinished& parent = open_.back();
    if (!parent.key) origin_->fail(mark.line + 1, "an item or a key is empty");
    // Here the key may be the tail of a password, so it is not shown.
    if (parent.in_braces && !parent.node.entries.empty()) {
      parent.node.entries.back().first->fail(
          "a key inside { } has no value; text that holds a comma or starts with # needs 'quotes'");
    }
    origin_->fail(parent.key->line,
                  fmt::format("{}: the value is empty; write one or remove the key "
                              "(null, and text that starts with # or &, need 'quotes')",
                              next_label()));
  }

  std::shared_ptr<const Origin> origin_;
  std::vector<Unfinished> open_;
  std::map<YAML::anchor_t, Anchored> anchors_;
  std::size_t weight_ = 0;
  int first_line_ = 1;
  Node::Ptr root_;
};

/// As in `rtsp://user:p@ss #1@host`, where part of the password would pass for the host.
bool comment_cuts_url(std::string_view line) {
  const std::size_t comment = line.find(" #");
  const std::size_t url = line.find("://");
  if (comment == std::string_view::npos || url > comment) return false;
  const bool quoted = line.find_first_of("'\"") < url;
  return !quoted && line.find('@', comment) < line.find(' ', comment + 1);
}

/// The parser reads these as text, and then reports an unrelated error or none.
void check_lines(std::string_view yaml, const Origin& origin) {
  std::istringstream lines{std::string(yaml)};
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.find_first_not_of("\r\0"sv, line.find('\r')) != std::string::npos) {
      origin.fail(number, "the line ends in a bare carriage return; save it with LF or CRLF");
    }
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (start == std::string::npos || line[start] == '#') continue;
    if (line.find('\t') < start) origin.fail(number, "indented with a tab; YAML takes only spaces");
    if (line.starts_with("```")) origin.fail(number, "``` is Markdown, not YAML; remove the line");
    if (comment_cuts_url(line)) origin.fail(number, "a URL with \" #\" in it needs 'quotes'");
    const std::size_t odd = line.find("\u00a0");
    if (odd == start || (odd != std::string::npos &&
                         (odd == line.find(':') + 1 || line.substr(start, odd - start) == "-"))) {
      origin.fail(number, "a no-break space stands where YAML needs a plain one");
    }
  }
}

/// Lets a last `---` pass.
void refuse_more_documents(YAML::Parser& parser, const std::shared_ptr<const Origin>& origin) {
  TreeBuilder next(origin);
  if (parser.HandleNextDocument(next) && (next.root() || parser.HandleNextDocument(next))) {
    origin->fail(next.first_line(),
                 "a second YAML document starts here; there must be one, evenly indented");
  }
}

}  // namespace

Node::Ptr parse_yaml(std::string_view yaml, Origin origin) {
  check_lines(yaml, origin);
  const auto shared = std::make_shared<const Origin>(std::move(origin));
  std::istringstream stream{std::string(yaml)};
  try {
    YAML::Parser parser(stream);
    TreeBuilder builder(shared);
    parser.HandleNextDocument(builder);
    refuse_more_documents(parser, shared);
    if (!builder.root()) shared->fail(1, "there are no settings in it");
    return builder.root();
  } catch (const YAML::Exception& error) {
    // What follows a colon in the parser's message is quoted from the input.
    shared->fail(std::max(error.mark.line, 0) + 1,
                 fmt::format("not valid YAML: {} (check the indentation and brackets; {})",
                             error.msg.substr(0, error.msg.find(':')), quoting_hint));
  }
}

}  // namespace cutwater
