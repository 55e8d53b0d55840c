#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "ingest/live_source.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::test {

/// Everything that a live source has reported.
struct Seen {
  std::vector<Frame> frames;
  std::vector<Packet> video;
  std::vector<Packet> audio;
  std::vector<std::shared_ptr<const StreamFormat>> audio_formats;
  std::vector<ingest::StreamInfo> ups;
  std::vector<std::string> downs;
  std::map<DropReason, int> dropped;
  int received = 0;
  int decode_times = 0;
  bool ended = false;
};

/// What a watcher wants of its source.
struct Wants {
  bool pictures = true;
  bool packets = false;
  bool audio = false;
};

/// Owns a live source and keeps what it reports. When destroyed, it checks what must always hold:
/// time rises, and each received frame is delivered or dropped.
class Watcher final : private ingest::SourceObserver {
 public:
  explicit Watcher(ingest::SourceSettings settings, ingest::DecodeTarget destination = {},
                   Wants wants = {});
  ~Watcher() override;

  Seen seen() const;
  /// These throw if they run out of patience.
  Seen wait_for(const std::function<bool(const Seen&)>& condition) const;
  Seen wait_for_more_frames(std::size_t count) const;
  /// The message of the first failure, or of a later one.
  std::string wait_for_down(std::size_t index = 0) const;

  /// Runs on the source's thread before each frame is kept.
  void before_each_frame(std::function<void()> action);
  void set_wants(Wants wants);

 private:
  Wants wants() const;
  bool wants_pictures() const override { return wants().pictures; }
  bool wants_packets() const override { return wants().packets; }
  bool wants_audio() const override { return wants().audio; }
  void on_packet(const Packet& packet) override;
  void on_audio_format(const std::shared_ptr<const StreamFormat>& format) override;
  void on_received() override;
  void on_frame(Frame frame) override;
  void on_dropped(DropReason reason) override;
  void on_decode_time(Duration duration) override;
  void on_up(const ingest::StreamInfo& stream) override;
  void on_down(std::string_view error) override;
  void on_ended() override;
  void on_device_lost(std::string_view error) override;

  mutable std::mutex mutex_;
  Wants wants_;
  Seen seen_;
  std::function<void()> before_frame_;
  std::optional<ingest::LiveSource> source_;
};

/// Settings under which only a source that has really stalled is taken for one.
ingest::SourceSettings patient_settings(const std::string& source);

/// A host picture's planes, one after another, with no padding.
std::string bytes_of(const Picture& picture);

/// A file's frames as the ffmpeg program decodes them, cut into pictures of that size.
std::vector<std::string> reference_frames(const std::filesystem::path& file, Size size,
                                          const Command& options = {});

}  // namespace cutwater::test
