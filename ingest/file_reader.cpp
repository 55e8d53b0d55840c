#include "ingest/file_reader.hpp"

#include <deque>
#include <utility>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "ingest/decode/decoder.hpp"
#include "ingest/demux/demuxer.hpp"
#include "ingest/time/audio_timeline.hpp"

namespace cutwater::ingest {
namespace {

std::string name_of(const Address& input) {
  return input.kind == Address::Kind::standard_input ? "standard input" : input.shown();
}

/// Calls `action`, and puts the input's name before the message of any Error.
template <class Action>
auto with_input_name(const Address& input, Action action) {
  try {
    return action();
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name_of(input), error.what()));
  }
}

Address address_of(const std::string& input) {
  std::error_code ignored;
  if (input != "-" && std::filesystem::exists(input, ignored)) return {.location = input};
  Address address = Address::parse(input);
  if (address.is_url()) {
    throw UsageError(fmt::format("{} is not a file; `cutwater run` takes URLs", address.shown()));
  }
  return address;
}

}  // namespace

class FileReader::Impl {
 public:
  Impl(const Address& input, DecodeTarget target, const ReadOptions& options)
      : address(input),
        target_(std::move(target)),
        choice_(options.decoder == DecoderChoice::automatic ? DecoderChoice::software
                                                            : options.decoder),
        stop_(options.stop),
        demuxer_({.address = input, .audio = options.audio}, options.stop,
                 {.still_wanted = options.still_wanted}) {
    info = demuxer_.file_info();
    // Only a decoded frame proves that this is video, and says what it is like.
    fill(demuxer_.holds_images() ? 2 : 1);
    if (demuxer_.holds_images() && ready_.size() == 1) info = {.still = true, .frames = 1};
    if (ready_.empty()) throw Error(describe_damage().value_or("there are no frames in it"));
    const DecodedFrame& first = ready_.front();
    stream = decoder_->describe(first, first.time.declared_rate.value_or(Timing{}.frame_rate));
  }

  std::optional<Frame> next() {
    fill(1);
    mention_other_tracks();
    if (ready_.empty()) {
      if (const auto problem = describe_damage()) throw Error(*problem);
      return std::nullopt;
    }
    DecodedFrame decoded = std::move(ready_.front());
    ready_.pop_front();
    Timing timing = clock_.place(decoded.time);
    if (decoded.time.timestamp) audio_shift_ = timing.time - *decoded.time.timestamp;
    timing.damaged = decoded.damage != Damage::none;
    stream = decoder_->describe(decoded, timing.frame_rate);
    return Frame{.picture = std::move(decoded.picture), .timing = timing};
  }

  std::shared_ptr<const StreamFormat> audio_format() const { return demuxer_.audio_format(); }

  std::vector<Packet> take_audio() {
    if (!audio_shift_) return {};
    for (Packet& packet : audio_) packet.pts = packet.dts += *audio_shift_;
    std::erase_if(audio_, [](const Packet& packet) { return packet.pts < Duration{}; });
    return std::exchange(audio_, {});
  }

  const Address address;
  FileInfo info;
  StreamInfo stream;

 private:
  void fill(std::size_t frames) {
    while (ready_.size() < frames && !ended_) {
      const std::optional<Packet> packet = read();
      ended_ = !packet;
      if (packet && !decoder_) {
        decoder_.emplace(packet->format, target_, choice_, StreamClock::Pace::recorded);
      }
      if (decoder_) keep(packet ? decoder_->decode(*packet) : decoder_->finish());
    }
  }

  /// A failure to read ends the input, but the frames that the decoder holds are still good.
  std::optional<Packet> read() {
    try {
      return demuxer_.audio_format() ? read_beside_audio() : demuxer_.read();
    } catch (const Error& error) {
      if (stop_.stop_requested()) throw;
      read_failure_ = error.what();
      return std::nullopt;
    }
  }

  /// The next video packet. It and the sound before it are moved to one clock.
  std::optional<Packet> read_beside_audio() {
    std::vector<Packet> sound;
    std::optional<Packet> packet;
    while ((packet = demuxer_.read()) && packet->track == Track::audio) {
      sound.push_back(std::move(*packet));
    }
    if (packet) {
      video_timeline_.place(*packet);
      audio_timeline_.note_video(video_timeline_, packet->arrived);
    }
    for (Packet& block : sound) {
      if (audio_timeline_.place(block)) audio_.push_back(std::move(block));
    }
    return packet;
  }

  void mention_other_tracks() {
    const int others = demuxer_.other_video_tracks();
    if (others <= 0 || std::exchange(mentioned_other_tracks_, true)) return;
    log::warning("{}: {} other video track{} left out; only the {}x{} {} is read", name_of(address),
                 others, others == 1 ? " is" : "s are", stream.size.width, stream.size.height,
                 info.still ? "image" : "video");
  }

  void keep(DecodeResult result) {
    bad_frames_ += result.lost;
    for (DecodedFrame& decoded : result.frames) {
      ++frames_;
      if (decoded.damage == Damage::own) ++bad_frames_;
      ready_.push_back(std::move(decoded));
    }
  }

  std::optional<std::string> describe_damage() const {
    std::string flaw = demuxer_.flaw().empty() ? read_failure_ : demuxer_.flaw();
    if (flaw.empty() && bad_frames_ == 0) return std::nullopt;
    if (flaw.empty()) flaw = fmt::format("damaged frames: {}", bad_frames_);
    if (frames_ == 0) return fmt::format("truncated, corrupt or not a video ({})", flaw);
    return fmt::format("truncated or corrupt ({}); frames decoded: {}", flaw, frames_);
  }

  const DecodeTarget target_;
  const DecoderChoice choice_;
  const std::stop_token stop_;
  Demuxer demuxer_;
  std::optional<Decoder> decoder_;
  StreamClock clock_{StreamClock::Pace::recorded, demuxer_.has_discontinuous_time()};
  VideoTimeline video_timeline_{clock_};
  AudioTimeline audio_timeline_{StreamClock::Pace::recorded};
  std::vector<Packet> audio_;
  std::optional<Duration> audio_shift_;  ///< From the packets' time to the frames'.
  std::deque<DecodedFrame> ready_;
  bool ended_ = false;
  bool mentioned_other_tracks_ = false;
  std::int64_t frames_ = 0;
  std::int64_t bad_frames_ = 0;
  std::string read_failure_;
};

FileReader::FileReader(const std::string& input, const DecodeTarget& target,
                       const ReadOptions& options) {
  const Address address = address_of(input);
  impl_ =
      with_input_name(address, [&] { return std::make_unique<Impl>(address, target, options); });
}

FileReader::~FileReader() = default;

const FileInfo& FileReader::info() const { return impl_->info; }

const StreamInfo& FileReader::stream() const { return impl_->stream; }

std::shared_ptr<const StreamFormat> FileReader::audio_format() const {
  return impl_->audio_format();
}

std::vector<Packet> FileReader::take_audio() { return impl_->take_audio(); }

std::optional<Frame> FileReader::next() {
  return with_input_name(impl_->address, [this] { return impl_->next(); });
}

}  // namespace cutwater::ingest
