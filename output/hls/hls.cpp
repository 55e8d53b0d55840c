#include "output/hls/hls.hpp"

#include <atomic>
#include <mutex>
#include <optional>

#include "media/ffmpeg/muxer.hpp"
#include "output/fanout/codec_adapter.hpp"
#include "output/fanout/sink.hpp"
#include "output/hls/playlist.hpp"
#include "output/hls/segment_cutter.hpp"

namespace cutwater::output {
namespace {

/// Cuts the stream into fragmented MP4 segments in memory.
class HlsSink final : public Sink {
 public:
  HlsSink(const Hls& settings, const SinkContext& context)
      : Sink(context),
        is_source_(context.output.encoding.source),
        url_("/hls/" + settings.path + "/index.m3u8"),
        playlist_(HlsPlaylist::publish(settings.path)) {}

  ~HlsSink() override { playlist_->withdraw(); }

  /// The camera's own packets cost next to nothing, and its keyframes cannot be asked for.
  bool wants_frames() const override { return is_source_ || playlist_->is_watched(); }
  bool needs_keyframe() const override { return needs_keyframe_; }
  bool shows_no_signal() const override { return true; }
  void describe(OutputStatus& status) const override { status.url = url_; }

  void poll() override {
    const std::lock_guard lock(mutex_);
    if (muxer_ && !wants_frames()) forget();
  }

  void on_stages_changed() override {
    const std::lock_guard lock(mutex_);
    changed_at_ = Clock::now();
    forget();
  }

  void pause() override {
    attempt([&] { end_sequence(); });
  }

 private:
  void deliver(const Packet& packet) override {
    attempt([&] {
      if (packet.arrived < changed_at_ && packet.track == Track::video) return;
      for (const Packet& adapted : adapter_.adapt(packet)) write(adapted);
    });
  }

  template <class Action>
  void attempt(const Action& action) {
    const std::lock_guard lock(mutex_);
    try {
      action();
    } catch (const Error& error) {
      drop_muxer();
      reporter().failed(error);
    }
  }

  void write(const Packet& packet) {
    if (packet.track == Track::video) start_frame(packet);
    if (!muxer_) return;
    muxer_->write(packet);
    if (packet.track != Track::video) return;
    end_ = packet.dts + packet.format->frame_interval();
    needs_keyframe_ = cutter_.is_keyframe_due(end_);
    reporter().sent(packet);
  }

  void start_frame(const Packet& frame) {
    // A new sequence leaves a gap out, which players would otherwise sit through and fall behind.
    const bool skips_gap = cutter_.follows_gap(frame.dts) && (frame.keyframe || !is_source_);
    if (muxer_ && (skips_gap || (frame.keyframe && !muxer_->accepts(frame)))) end_sequence();
    if (!muxer_) {
      if (frame.keyframe) begin_sequence(frame);
    } else if (const auto length = cutter_.cut_before(frame.dts, frame.keyframe)) {
      end_segment(*length);
      starts_with_keyframe_ = frame.keyframe;
    }
  }

  /// A sequence is the segments that share an initialization section. Its timestamps carry on from
  /// the last one's, for players that ignore the playlist's discontinuities.
  void begin_sequence(const Packet& first) {
    muxer_.emplace(
        ffmpeg::Muxer::Target{
            .container = "mp4",
            .action = "make an HLS segment",
            .options = {{"movflags", "empty_moov+default_base_moof+frag_custom+frag_discont"},
                        {"avoid_negative_ts", "disabled"}},  // Else they are moved to 0.
            .first_time = elapsed_},
        first);
    playlist_->begin_sequence(muxer_->take_bytes());
    cutter_ = SegmentCutter(first.dts);
    starts_with_keyframe_ = true;
  }

  void end_segment(Duration length) {
    muxer_->end_fragment();
    playlist_->add_segment(muxer_->take_bytes(), length, starts_with_keyframe_);
    elapsed_ += length;
    reporter().recovered();
  }

  void end_sequence() {
    if (muxer_) end_segment(cutter_.length_at(end_));
    drop_muxer();
  }

  void drop_muxer() {
    muxer_.reset();
    needs_keyframe_ = true;
  }

  void forget() {
    drop_muxer();
    playlist_->clear();
  }

  const bool is_source_;
  const std::string url_;
  const std::shared_ptr<HlsPlaylist> playlist_;
  std::atomic<bool> needs_keyframe_ = true;

  std::mutex mutex_;
  CodecAdapter adapter_{{"HLS", {CodecId::h264, CodecId::hevc, CodecId::opus}}};
  std::optional<ffmpeg::Muxer> muxer_;
  SegmentCutter cutter_{{}};
  bool starts_with_keyframe_ = true;  ///< Of the open segment.
  /// When the camera's stages last changed.
  Clock::time_point changed_at_ = Clock::time_point::min();
  Duration elapsed_{};  ///< The length of all segments so far.
  Duration end_{};      ///< Of the last frame.
};

}  // namespace

Hls Hls::read(OutputEntry& entry) {
  entry.read_encoding({"path"});
  if (entry.encoding.codec == CodecId::mjpeg) {
    entry.setting.require("codec").fail("HLS does not carry MJPEG");
  }
  return {entry.read_served_path()};
}

Claim Hls::claim(const OutputEntry&) const {
  return {"the HLS path /" + path, "give it another path"};
}

std::unique_ptr<Sink> Hls::open(const SinkContext& context) const {
  return std::make_unique<HlsSink>(*this, context);
}

}  // namespace cutwater::output
