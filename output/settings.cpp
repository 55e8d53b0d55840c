#include "output/settings.hpp"

#include <set>

#include <fmt/core.h>

#include "core/settings/values.hpp"

namespace cutwater::output {
namespace {

constexpr std::size_t max_outputs = 32;

using KindReader = AnyKind (*)(OutputEntry&);

/// The reader of the kind that `key` names.
template <class... Kinds>
KindReader reader_for(const Setting& key, std::type_identity<std::variant<Kinds...>> /*table*/) {
  return key.choice<KindReader>(
      {{Kinds::name, [](OutputEntry& entry) -> AnyKind { return Kinds::read(entry); }}...});
}

}  // namespace

bool OutputSettings::uses_rtsp_server() const {
  return std::visit([](const auto& own) { return own.uses_rtsp_server; }, kind);
}

std::vector<OutputSettings> OutputsReader::read(const Setting& list, const std::string& camera,
                                                bool has_mask) {
  const std::vector<Setting> items = list.items();
  if (items.size() > max_outputs) list.fail(fmt::format("at most {} are allowed", max_outputs));

  std::vector<OutputSettings> outputs;
  std::set<std::string> names;
  for (const Setting& item : items) {
    const auto [key, setting] = item.named();
    const KindReader read_kind = reader_for(key, std::type_identity<AnyKind>{});
    const auto written_name = setting.find("name");
    const std::string name = written_name ? read_name(*written_name) : key.text();
    OutputEntry entry{setting, camera, name, has_mask};
    const AnyKind kind = read_kind(entry);

    if (!names.insert(name).second) {
      key.fail(fmt::format("camera {} already has an output named {}; give this one another name",
                           camera, name));
    }
    const Claim claim = std::visit([&](const auto& own) { return own.claim(entry); }, kind);
    const auto [owner, is_new] =
        claimed_by_.emplace(claim.resource, fmt::format("output {} of camera {}", name, camera));
    if (!is_new) {
      key.fail(fmt::format("{} already has {}; {}", owner->second, claim.resource, claim.remedy));
    }
    outputs.push_back({name, entry.encoding, kind});
  }
  return outputs;
}

}  // namespace cutwater::output
