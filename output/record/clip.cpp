#include "output/record/clip.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/base/log.hpp"
#include "media/ffmpeg/convert.hpp"
#include "media/ffmpeg/memory_io.hpp"
#include "output/fanout/silence_filler.hpp"
#include "output/record/archive_files.hpp"
#include "output/record/parameter_sets.hpp"
#include "output/record/segment_reader.hpp"

namespace cutwater::output {
namespace {

constexpr std::string_view action = "join recordings";

struct SegmentFile {
  std::filesystem::path path;
  WallClock::time_point start;
};

/// The segments that may have frames between the two times.
std::deque<SegmentFile> segments_between(const Recording& recording, WallClock::time_point from,
                                         WallClock::time_point to) {
  const NamePattern pattern{recording.prefix, ".mp4"};
  auto files = list_files(recording.dir, pattern);
  std::deque<SegmentFile> segments;
  for (const StoredFile& file : files[pattern]) {
    const WallClock::time_point start = pattern.start_of(file.name);
    if (start > to) break;
    if (start <= from) segments.clear();
    segments.push_back({recording.dir / file.name, start});
  }
  return segments;
}

void prepend(std::string_view bytes, AVPacket& packet) {
  if (bytes.empty()) return;
  const std::string joined = std::string(bytes).append(ffmpeg::bytes_of(packet));
  ffmpeg::check(av_grow_packet(&packet, static_cast<int>(bytes.size())), action);
  std::ranges::copy(joined, packet.data);
}

}  // namespace

std::vector<Recording> recordings_of(const std::string& camera,
                                     const std::vector<OutputSettings>& outputs) {
  std::vector<Recording> recordings;
  for (const bool of_mask : {false, true}) {
    for (const OutputSettings& output : outputs) {
      const auto* record = std::get_if<Record>(&output.kind);
      if (record == nullptr || (output.encoding.view == View::mask) != of_mask) continue;
      recordings.push_back({output.name, record->dir, segment_prefix(camera, output.name),
                            record->zones, output.unredacted});
    }
  }
  return recordings;
}

ZoneBits playable_zones(const std::string& camera, const std::vector<OutputSettings>& outputs) {
  ZoneBits zones = 0;
  for (const Recording& recording : recordings_of(camera, outputs)) {
    if (!recording.is_unredacted) zones |= recording.zones;
  }
  return zones;
}

class ClipJoiner::Impl {
 public:
  Impl(const Recording& recording, WallClock::time_point from, WallClock::time_point to)
      : segments_(segments_between(recording, from, to)),
        from_(from),
        to_(to),
        allows_unredacted_(recording.is_unredacted) {}

  /// Returns false if there is no segment left that has frames in the range.
  bool open_next_segment() {
    for (reader_.reset(); !reader_ && !segments_.empty(); segments_.pop_front()) {
      try {
        reader_.emplace(segments_.front().path, segments_.front().start);
        const bool allowed = allows_unredacted_ || !reader_->is_unredacted();
        allowed && reader_->end() > from_ ? reader_->seek(from_) : reader_.reset();
      } catch (const Error& error) {
        // It was damaged, or has just been pruned.
        static log::Throttle skipped;
        skipped.write(log::Level::warning, fmt::format("a clip skips a segment: {}", error.what()));
        reader_.reset();
      }
    }
    shift_.reset();
    return reader_.has_value();
  }

  /// The clip has the streams of its first segment, or the sound of its last if the first has none.
  void write_header() {
    AVFormatContext* output = nullptr;
    ffmpeg::check(avformat_alloc_output_context2(&output, nullptr, "mp4", nullptr), action);
    output_.reset(output);
    output->pb = bytes_.context();
    output->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    add_stream(*reader_->stream(AVMEDIA_TYPE_VIDEO));
    if (!add_sound_of(*reader_) && !segments_.empty()) {
      try {
        add_sound_of(SegmentReader(segments_.back().path, segments_.back().start));
      } catch (const Error& error) {
        log::debug("{}", error.what());  // It is reported when its turn comes.
      }
    }
    // A fragment is all that the muxer holds in memory.
    ffmpeg::Dictionary options(
        {{"movflags", "empty_moov+default_base_moof+frag_keyframe+skip_trailer"},
         {"frag_size", "1000000"}});
    ffmpeg::check(avformat_write_header(output, options.get()), action);
  }

  std::optional<std::string> next() {
    while (reader_) {
      copy_packet();
      if (!reader_) ffmpeg::check(av_write_trailer(output_.get()), action);
      if (std::string bytes = bytes_.take(); !bytes.empty()) return bytes;
    }
    return std::nullopt;
  }

 private:
  void add_stream(const AVStream& from) {
    AVStream* to = ffmpeg::allocated(avformat_new_stream(output_.get(), nullptr));
    ffmpeg::check(avcodec_parameters_copy(to->codecpar, from.codecpar), action);
    to->time_base = from.time_base;
    to->sample_aspect_ratio = from.sample_aspect_ratio;
    last_dts_.push_back(-1);
  }

  bool add_sound_of(const SegmentReader& segment) {
    const AVStream* sound = segment.stream(AVMEDIA_TYPE_AUDIO);
    if (sound == nullptr) return false;
    add_stream(*sound);
    silence_ = silent_packet(std::make_shared<StreamFormat>(ffmpeg::format_of(*sound->codecpar)));
    return true;
  }

  void copy_packet() {
    const auto packet = reader_->next();
    if (!packet) return static_cast<void>(open_next_segment());
    const AVStream& from = reader_->stream_of(*packet);
    const bool is_video = from.codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    if (is_video && reader_->time_of(*packet) > to_) return static_cast<void>(open_next_segment());

    const AVStream* to = output_stream_for(from);
    if (is_video && to == nullptr) {
      throw Error(fmt::format("the recording's codec changes at {}; ask for each part by itself",
                              format_utc(reader_->time_of(*packet), "%Y-%m-%dT%H:%M:%S")));
    }
    if (is_video && !shift_) {
      shift_ = end_ - to_duration(packet->dts, from);
      follow_parameter_sets(from, *to);
    }
    if (is_video && (packet->flags & AV_PKT_FLAG_KEY) != 0) prepend(parameter_sets_, *packet);
    if (to == nullptr) {
      static log::Throttle left_out;
      left_out.write(log::Level::warning,
                     "a clip leaves out sound whose format differs from the rest");
    } else if (shift_) {
      write(*packet, from, *to);
    }
    const AVStream* sound = reader_->stream(AVMEDIA_TYPE_AUDIO);
    if (silence_ && (sound == nullptr || output_stream_for(*sound) == nullptr))
      write_silence(*silence_);
  }

  /// Keeps the sound track up with the video, so that later sound stays in step.
  void write_silence(const Packet& silence) {
    const AVStream& to = *output_->streams[1];
    const std::int64_t length = to_ticks(silence.duration, to);
    for (std::int64_t& last = last_dts_[1]; last + length < to_ticks(end_, to); last += length) {
      const auto packet = ffmpeg::to_av(silence, to.time_base);
      packet->pts = packet->dts = last + 1;
      packet->stream_index = 1;
      packet->flags |= AV_PKT_FLAG_KEY;
      ffmpeg::check(av_write_frame(output_.get(), packet.get()), action);
    }
  }

  /// The clip's header has only the first segment's parameter sets. Once they change, the keyframes
  /// carry them, which a camera's own may not.
  void follow_parameter_sets(const AVStream& from, const AVStream& to) {
    const StreamFormat format = ffmpeg::format_of(*from.codecpar);
    if (!parameter_sets_.empty() || format.headers != ffmpeg::format_of(*to.codecpar).headers)
      parameter_sets_ = parameter_sets_in(format.headers, format.codec);
  }

  const AVStream* output_stream_for(const AVStream& from) const {
    for (const AVStream* to : std::span(output_->streams, output_->nb_streams)) {
      if (to->codecpar->codec_id == from.codecpar->codec_id &&
          to->codecpar->sample_rate == from.codecpar->sample_rate &&
          to->codecpar->ch_layout.nb_channels == from.codecpar->ch_layout.nb_channels) {
        return to;
      }
    }
    return nullptr;
  }

  void write(AVPacket& packet, const AVStream& from, const AVStream& to) {
    const bool is_video = to.codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    av_packet_rescale_ts(&packet, from.time_base, to.time_base);
    const std::int64_t reorder_delay = packet.pts - packet.dts;
    const std::int64_t dts = packet.dts + to_ticks(*shift_, to);
    std::int64_t& last_dts = last_dts_[to.index];
    // Sound that overlaps the segment before is left out, but no picture ever is.
    if (dts <= last_dts && !is_video) return;
    packet.dts = last_dts = std::max(dts, last_dts + 1);
    packet.pts = packet.dts + reorder_delay;
    packet.stream_index = to.index;
    if (is_video) end_ = to_duration(packet.dts + packet.duration, to);
    // The next segment's first sound must not overlap this packet.
    if (!is_video) last_dts += std::max<std::int64_t>(packet.duration, 1) - 1;
    ffmpeg::check(av_write_frame(output_.get(), &packet), action);
  }

  std::deque<SegmentFile> segments_;
  const WallClock::time_point from_, to_;
  const bool allows_unredacted_;
  std::optional<SegmentReader> reader_;
  /// From the segment's time to the clip's. Set at its first picture.
  std::optional<Duration> shift_;
  Duration end_{};  ///< Of the video so far.
  std::vector<std::int64_t> last_dts_;
  std::string parameter_sets_;
  std::optional<Packet> silence_;
  ffmpeg::MemoryIo bytes_;
  Owned<AVFormatContext, avformat_free_context> output_;
};

std::unique_ptr<ClipJoiner> ClipJoiner::open(const Recording& recording, WallClock::time_point from,
                                             WallClock::time_point to) {
  auto impl = std::make_unique<Impl>(recording, from, to);
  if (!impl->open_next_segment()) return nullptr;
  impl->write_header();
  return std::unique_ptr<ClipJoiner>(new ClipJoiner(std::move(impl)));
}

ClipJoiner::ClipJoiner(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

ClipJoiner::~ClipJoiner() = default;

std::optional<std::string> ClipJoiner::next() { return impl_->next(); }

}  // namespace cutwater::output
