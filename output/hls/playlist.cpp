#include "output/hls/playlist.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include <fmt/core.h>

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// Players start three segments from the end, and some refuse a playlist with fewer.
constexpr std::size_t segments_to_start = 3;
/// Between these, the list starts at a keyframe, which lets a player go back to one.
constexpr std::size_t least_listed = 6;
constexpr std::size_t most_listed = 20;
constexpr Duration watched_for = 15s;

std::mutex published_mutex;
std::map<std::string, std::shared_ptr<HlsPlaylist>> published;

HlsPlaylist::Bytes shared(std::string bytes) {
  return std::make_shared<const std::string>(std::move(bytes));
}

}  // namespace

std::shared_ptr<HlsPlaylist> HlsPlaylist::publish(const std::string& path) {
  const std::lock_guard lock(published_mutex);
  return published[path] = std::make_shared<HlsPlaylist>(path);
}

std::shared_ptr<HlsPlaylist> HlsPlaylist::find(const std::string& path) {
  const std::lock_guard lock(published_mutex);
  const auto found = published.find(path);
  return found == published.end() ? nullptr : found->second;
}

void HlsPlaylist::withdraw() {
  {
    const std::lock_guard lock(published_mutex);
    const auto found = published.find(path_);
    if (found != published.end() && found->second.get() == this) published.erase(found);
  }
  withdrawn_ = true;
  changes_.notify();
}

HlsPlaylist::Bytes HlsPlaylist::index() {
  last_asked_ = Clock::now();
  const std::lock_guard lock(mutex_);
  return index_;
}

HlsPlaylist::Bytes HlsPlaylist::file(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.name == name) return entry.bytes;
    if (entry.section->name == name) return entry.section->initialization;
  }
  return nullptr;
}

bool HlsPlaylist::is_watched() const { return Clock::now() - watched_for < last_asked_.load(); }

void HlsPlaylist::begin_sequence(std::string initialization) {
  const std::lock_guard lock(mutex_);
  // A sequence that failed before its first segment was never listed, so its number is still free.
  if (section_ && section_->name == fmt::format("init-{}.mp4", next_number_)) --next_section_;
  section_ = std::make_shared<const InitSection>(
      InitSection{next_section_++, fmt::format("init-{}.mp4", next_number_),
                  shared(std::move(initialization))});
}

void HlsPlaylist::add_segment(std::string bytes, Duration length, bool starts_with_keyframe) {
  std::unique_lock lock(mutex_);
  const std::int64_t number = next_number_++;
  entries_.push_back({number, fmt::format("{}.m4s", number), shared(std::move(bytes)), length,
                      starts_with_keyframe, section_});
  // A segment must stay available for a playlist's length after it has left the list.
  longest_list_ = std::max(longest_list_, count_listed());
  if (entries_.size() > 2 * longest_list_ + 1) entries_.pop_front();
  if (entries_.size() < segments_to_start) return;
  index_ = shared(render());
  lock.unlock();
  changes_.notify();
}

void HlsPlaylist::clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
  index_.reset();
}

/// It rises faster than segments come, so that numbers keep rising across a restart. Counting from
/// 2020 keeps it within the 31 bits that some players have for it.
std::int64_t HlsPlaylist::first_number() {
  const std::chrono::sys_days origin = std::chrono::year(2020) / 1 / 1;
  return std::max<std::int64_t>((WallClock::now() - origin) / 500ms, 0);
}

std::size_t HlsPlaylist::count_listed() const {
  const std::size_t most = std::min(entries_.size(), most_listed);
  std::size_t count = std::min(most, least_listed);
  while (count < most && !entries_[entries_.size() - count].starts_with_keyframe) ++count;
  return count;
}

std::string HlsPlaylist::render() const {
  const auto listed = entries_ | std::views::drop(entries_.size() - count_listed());
  // RFC 8216 wants it constant, but one long segment would then keep players far behind for ever.
  const Duration longest = std::ranges::max(listed | std::views::transform(&Entry::length));
  const auto target = std::max(std::chrono::round<std::chrono::seconds>(longest), 1s);
  std::string text = fmt::format(
      "#EXTM3U\n#EXT-X-VERSION:7\n#EXT-X-TARGETDURATION:{}\n#EXT-X-MEDIA-SEQUENCE:{}\n"
      "#EXT-X-DISCONTINUITY-SEQUENCE:{}\n",
      target.count(), listed.front().number, listed.front().section->number);
  const InitSection* last = nullptr;
  for (const Entry& entry : listed) {
    if (entry.section.get() != last) {
      if (last != nullptr) text += "#EXT-X-DISCONTINUITY\n";
      text += fmt::format("#EXT-X-MAP:URI=\"{}\"\n", entry.section->name);
      last = entry.section.get();
    }
    text += fmt::format("#EXTINF:{:.3f},\n{}\n", to_seconds(entry.length), entry.name);
  }
  return text;
}

}  // namespace cutwater::output
