#include "output/record/record.hpp"

#include <fmt/core.h>

#include "core/settings/values.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

void read_trigger(const Setting& setting, bool has_mask, Record& record) {
  if (const auto when = setting.find("when")) {
    record.when = when->choice<Record::When>(
        {{"always", Record::When::always}, {"motion", Record::When::motion}});
    if (record.when == Record::When::motion && !has_mask) {
      when->fail("there is no motion without a graphcut stage");
    }
  }
  const auto read_margin = [&](std::string_view key, Duration max, Duration& margin) {
    const auto value = setting.find(key);
    if (!value) return;
    if (record.when != Record::When::motion) value->fail("applies only with when: motion");
    margin = read_duration(*value, 0s, max);
  };
  read_margin("before", 60s, record.before);
  read_margin("after", 1h, record.after);
}

ZoneBits read_zones(const Setting& list, const OutputEntry& entry) {
  if (list.items().empty()) list.fail("must name at least one zone");
  if (!entry.zones) return ~ZoneBits{0};
  ZoneBits bits = 0;
  for (const Setting& item : list.items()) {
    bits |= ZoneBits{1} << item.one_of({entry.zones->begin(), entry.zones->end()});
  }
  return bits;
}

}  // namespace

Record Record::read(OutputEntry& entry) {
  entry.read_encoding({"dir", "segment", "keep", "max_size", "when", "before", "after", "zones"});
  const Setting& setting = entry.setting;
  Record record{.dir = setting.require("dir").path()};
  if (const auto value = setting.find("segment")) record.segment = read_duration(*value, 1s, 24h);
  if (const auto value = setting.find("keep")) record.keep = read_duration(*value, 1s, 36500 * 24h);
  if (const auto value = setting.find("max_size")) record.max_size = read_bytes(*value);
  read_trigger(setting, entry.has_mask, record);
  if (const auto value = setting.find("zones")) {
    if (record.when != When::motion) value->fail("applies only with when: motion");
    record.zones = read_zones(*value, entry);
  }
  return record;
}

Claim Record::claim(const OutputEntry& entry) const {
  const auto start = (dir / segment_prefix(entry.camera, entry.name)).lexically_normal();
  return {fmt::format("the files {}*.mp4", start.string()), "give it another name or dir"};
}

}  // namespace cutwater::output
