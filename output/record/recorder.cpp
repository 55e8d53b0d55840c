#include <algorithm>
#include <atomic>

#include "output/fanout/queued_sink.hpp"
#include "output/record/motion_gate.hpp"
#include "output/record/record.hpp"
#include "output/record/segment.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// Ten seconds at 30 fps, to ride out a busy disk.
constexpr std::size_t queued_frames = 300;

class Recorder final : public BlockingWriter {
 public:
  Recorder(const Record& settings, const SinkContext& context)
      : settings_(settings),
        is_source_(context.output.encoding.source),
        is_unredacted_(context.output.unredacted),
        archive_(settings.dir, {segment_prefix(context.camera, context.output.name), ".mp4"},
                 {settings.keep, settings.max_size}),
        reporter_(context.reporter) {
    if (settings.when == Record::When::motion)
      gate_.emplace(settings.before, settings.after, settings.zones);
  }

  bool write(const Packet& packet) override {
    // A folder that cannot be made is reported now, and not only at the first motion.
    if (!folder_made_) make_folder(settings_.dir);
    folder_made_ = true;

    if (gate_) {
      gate_->forget_before(stages_changed_at_);
      if (packet.keyframe) last_keyframe_at_ = packet.arrived;
    }
    const std::vector<Packet> due = gate_ ? gate_->pass(packet) : std::vector{packet};
    if (due.empty()) {
      end_segment();
      return false;
    }
    bool stored = false;
    for (const Packet& next : due) stored |= record(next);
    reporter_->sent(packet);
    return stored;
  }

  void close() override {
    if (gate_) gate_->reset();
    end_segment();
  }

  void abandon() override {
    if (gate_) gate_->reset();
    forget_segment();
    folder_made_ = false;
  }

  void poll() override {
    const bool outgrown = segment_ && segment_->size() - size_when_pruned_ > room_;
    if (outgrown || Clock::now() >= next_pruning_) prune();
  }

  bool needs_keyframe() const override {
    return cut_is_due_ || last_keyframe_at_.load() < stages_changed_at_.load();
  }

  /// The time before a motion must not be written as it was before a new redaction.
  void on_stages_changed() override {
    if (settings_.when == Record::When::motion && !is_source_) stages_changed_at_ = Clock::now();
  }

  void describe(OutputStatus& status) const override {
    if (const auto usage = archive_.usage()) {
      status.disk_bytes = usage->bytes;
      status.oldest_file = usage->oldest;
    }
  }

 private:
  bool record(const Packet& packet) {
    if (segment_ && packet.keyframe && (is_full(packet.dts) || !segment_->accepts(packet))) {
      end_segment();
    }
    if (!segment_) segment_.emplace(archive_, packet, is_unredacted_);
    const bool stored = segment_->write(packet);
    if (packet.track == Track::video)
      cut_is_due_ = is_full(packet.dts + packet.format->frame_interval());
    return stored;
  }

  bool is_full(Duration time) const {
    constexpr Duration rounding = 1ms;
    // Whole segments are deleted, so a single one must not fill `max_size`.
    constexpr int least_segments = 4;
    return time - segment_->start() >= settings_.segment - rounding ||
           (settings_.max_size && segment_->size() >= *settings_.max_size / least_segments);
  }

  void end_segment() {
    if (!segment_) return;
    segment_->finish();
    prune();
    forget_segment();
  }

  void forget_segment() {
    segment_.reset();
    size_when_pruned_ = 0;
    cut_is_due_ = false;
  }

  void prune() {
    room_ = archive_.prune(segment_ ? segment_->path() : "");
    size_when_pruned_ = segment_ ? segment_->size() : 0;
    room_ = std::max<std::int64_t>(room_, 0);
    next_pruning_ = Clock::now() + 1s;
  }

  const Record settings_;
  const bool is_source_;
  const bool is_unredacted_;
  Archive archive_;
  const std::shared_ptr<OutputReporter> reporter_;
  std::optional<MotionGate> gate_;
  std::optional<Segment> segment_;
  std::atomic<bool> cut_is_due_ = false;
  std::atomic<Clock::time_point> stages_changed_at_{Clock::time_point::min()};
  std::atomic<Clock::time_point> last_keyframe_at_{Clock::time_point::min()};
  bool folder_made_ = false;

  Clock::time_point next_pruning_;
  std::int64_t size_when_pruned_ = 0;  ///< The open segment's.
  std::int64_t room_ = 0;              ///< What it may grow by before older ones must go.
};

}  // namespace

std::unique_ptr<Sink> Record::open(const SinkContext& context) const {
  return std::make_unique<QueuedSink>(
      std::make_unique<Recorder>(*this, context),
      QueuedSink::Options{
          .queued_frames = queued_frames,
          .container = {"MP4", {CodecId::h264, CodecId::hevc, CodecId::mjpeg, CodecId::opus}},
          .starts_at_last_keyframe = true},
      context);
}

}  // namespace cutwater::output
