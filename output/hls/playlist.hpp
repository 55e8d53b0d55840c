#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "core/base/notifier.hpp"
#include "core/base/time.hpp"

namespace cutwater::output {

/// The newest segments of one `hls` output and their playlist (RFC 8216), in memory. The output
/// fills it and the HTTP server reads it. Any thread may call it, and no call waits.
class HlsPlaylist {
 public:
  using Bytes = std::shared_ptr<const std::string>;

  /// Makes one that `find` returns until it is withdrawn.
  static std::shared_ptr<HlsPlaylist> publish(const std::string& path);
  /// Null if no output has that path.
  static std::shared_ptr<HlsPlaylist> find(const std::string& path);

  explicit HlsPlaylist(std::string path) : path_(std::move(path)) {}

  /// The text of index.m3u8. Null until there are enough segments to start playing. Asking keeps
  /// the output running.
  Bytes index();
  /// Tells of each new segment, and of the withdrawal.
  Notifier::Subscription subscribe(Notifier::Callback callback) {
    return changes_.subscribe(std::move(callback));
  }
  bool is_withdrawn() const { return withdrawn_; }
  /// A segment or an initialization section, by its name in the playlist. Null if it is gone.
  Bytes file(std::string_view name) const;

  /// Whether anyone has asked for the index lately.
  bool is_watched() const;
  /// The segments that follow need this initialization section.
  void begin_sequence(std::string initialization);
  void add_segment(std::string bytes, Duration length, bool starts_with_keyframe);
  void clear();
  void withdraw();

 private:
  struct InitSection {
    std::int64_t number;
    std::string name;
    Bytes initialization;
  };

  struct Entry {
    std::int64_t number;
    std::string name;
    Bytes bytes;
    Duration length;
    bool starts_with_keyframe;
    std::shared_ptr<const InitSection> section;
  };

  static std::int64_t first_number();
  /// How many of the newest segments the playlist names.
  std::size_t count_listed() const;
  std::string render() const;

  const std::string path_;
  std::atomic<Clock::time_point> last_asked_{Clock::time_point::min()};
  std::atomic<bool> withdrawn_ = false;
  Notifier changes_;

  mutable std::mutex mutex_;
  std::int64_t next_number_ = first_number();
  std::int64_t next_section_ = 0;
  std::shared_ptr<const InitSection> section_;
  std::deque<Entry> entries_;
  std::size_t longest_list_ = 0;
  Bytes index_;
};

}  // namespace cutwater::output
