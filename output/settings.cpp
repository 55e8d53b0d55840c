#include "output/settings.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "core/settings/values.hpp"
#include "stages/stages.hpp"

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

BranchSettings read_branch(const Setting& setting, const Stages& camera_stages) {
  BranchSettings branch;
  if (const auto stages = setting.find("stages"))
    branch.stages = read_branch_stages(stages->items(), camera_stages);
  if (const auto max_fps = setting.find("max_fps")) branch.max_fps = max_fps->number(0.01, 1000);
  return branch;
}

bool read_unredacted(const OutputEntry& entry, const Stages& camera_stages) {
  const auto written = entry.setting.find("unredacted");
  if (written && !entry.encoding.source) written->fail("applies only with `view: source`");
  const bool unredacted = written && written->flag();
  const auto hiding =
      std::ranges::find_if(camera_stages, &StageProperties::hides_something, properties_of);
  if (entry.encoding.source && !unredacted && hiding != camera_stages.end()) {
    entry.setting.require("view").fail(
        fmt::format("`source` shows what the camera's `{}` stage hides; add `unredacted: true` if "
                    "you mean that",
                    stage_name(*hiding)));
  }
  return unredacted;
}

}  // namespace

bool OutputSettings::uses_rtsp_server() const {
  return std::visit([](const auto& own) { return own.uses_rtsp_server; }, kind);
}

std::vector<OutputSettings> OutputsReader::read(const Setting& list, const CameraOutline& outline) {
  const std::string& camera = outline.name;
  const Stages& stages = outline.stages;
  std::optional<std::vector<std::string>> zones;
  if (!outline.has_any_zone)
    std::ranges::transform(outline.zones, std::back_inserter(zones.emplace()), &Zone::name);
  const std::vector<Setting> items = list.items();
  if (items.size() > max_outputs) list.fail(fmt::format("at most {} are allowed", max_outputs));

  std::vector<OutputSettings> outputs;
  std::set<std::string> names;
  for (const Setting& item : items) {
    const auto [key, setting] = item.named();
    const KindReader read_kind = reader_for(key, std::type_identity<AnyKind>{});
    const auto written_name = setting.find("name");
    const std::string name = written_name ? read_name(*written_name) : key.text();
    OutputEntry entry{setting, camera, name, makes_mask(stages), zones};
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
    const auto audio = setting.find("audio");
    outputs.push_back({.name = name,
                       .encoding = entry.encoding,
                       .kind = kind,
                       .served_path = entry.served_path,
                       .branch = read_branch(setting, stages),
                       .audio = audio && audio->flag(),
                       .unredacted = read_unredacted(entry, stages)});
  }
  return outputs;
}

}  // namespace cutwater::output
