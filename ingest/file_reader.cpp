#include "ingest/file_reader.hpp"

#include <deque>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "ingest/decode/decoder.hpp"
#include "ingest/demux/demuxer.hpp"

namespace cutwater::ingest {
namespace {

/// Calls `action`, and puts the input's name before the message of any Error.
template <class Action>
auto naming(const Address& input, Action action) {
  try {
    return action();
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    const bool piped = input.kind == Address::Kind::standard_input;
    throw Error(fmt::format("{}: {}", piped ? "standard input" : input.shown(), error.what()));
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

class FileReader::Reading {
 public:
  Reading(const Address& input, DecodeTarget target, DecoderChoice choice, std::stop_token stop)
      : address(input),
        target_(std::move(target)),
        choice_(choice == DecoderChoice::automatic ? DecoderChoice::software : choice),
        stop_(stop),
        demuxer_({.address = input}, std::move(stop)) {
    extent = demuxer_.extent();
    // Only a decoded frame proves that this is video, and says what it is like.
    fill(demuxer_.holds_images() ? 2 : 1);
    if (demuxer_.holds_images() && ready_.size() == 1) extent = {.still = true, .frames = 1};
    if (ready_.empty()) throw Error(verdict().value_or("there are no frames in it"));
    const Decoded& first = ready_.front();
    stream = decoder_->describe(first, first.stamp.declared_rate.value_or(Timing{}.frame_rate));
  }

  std::optional<Frame> next() {
    fill(1);
    if (ready_.empty()) {
      if (const auto problem = verdict()) throw Error(*problem);
      return std::nullopt;
    }
    Decoded decoded = std::move(ready_.front());
    ready_.pop_front();
    Timing timing = clock_.place(decoded.stamp);
    timing.damaged = decoded.damage != Damage::none;
    stream = decoder_->describe(decoded, timing.frame_rate);
    return Frame{.picture = std::move(decoded.picture), .timing = timing};
  }

  const Address address;
  Extent extent;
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
      return demuxer_.read();
    } catch (const Error& error) {
      if (stop_.stop_requested()) throw;
      read_failure_ = error.what();
      return std::nullopt;
    }
  }

  void keep(Decoder::Yield yield) {
    bad_frames_ += yield.lost;
    for (Decoded& decoded : yield.frames) {
      ++frames_;
      if (decoded.damage == Damage::own) ++bad_frames_;
      ready_.push_back(std::move(decoded));
    }
  }

  std::optional<std::string> verdict() const {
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
  StreamClock clock_{StreamClock::Pace::recorded};
  std::deque<Decoded> ready_;
  bool ended_ = false;
  std::int64_t frames_ = 0;
  std::int64_t bad_frames_ = 0;
  std::string read_failure_;
};

FileReader::FileReader(const std::string& input, const DecodeTarget& target, DecoderChoice decoder,
                       std::stop_token stop) {
  const Address address = address_of(input);
  reading_ = naming(address, [&] {
    return std::make_unique<Reading>(address, target, decoder, std::move(stop));
  });
}

FileReader::~FileReader() = default;

const Extent& FileReader::extent() const { return reading_->extent; }

const StreamInfo& FileReader::stream() const { return reading_->stream; }

std::optional<Frame> FileReader::next() {
  return naming(reading_->address, [this] { return reading_->next(); });
}

}  // namespace cutwater::ingest
