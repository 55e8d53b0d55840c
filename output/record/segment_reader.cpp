#include "output/record/segment_reader.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "output/record/segment.hpp"

namespace cutwater::output {
namespace {

constexpr AVRational nanoseconds{1, 1'000'000'000};

}  // namespace

Duration to_duration(std::int64_t ticks, const AVStream& stream) {
  return Duration(av_rescale_q(ticks, stream.time_base, nanoseconds));
}

std::int64_t to_ticks(Duration duration, const AVStream& stream) {
  return av_rescale_q(duration.count(), nanoseconds, stream.time_base);
}

SegmentReader::SegmentReader(const std::filesystem::path& path, WallClock::time_point start)
    : start_(start) {
  AVFormatContext* input = nullptr;
  ffmpeg::check(avformat_open_input(&input, ("file:" + path.string()).c_str(),
                                    av_find_input_format("mp4"), nullptr),
                "read " + path.string());
  input_.reset(input);
  if (stream(AVMEDIA_TYPE_VIDEO) == nullptr) {
    throw Error(fmt::format("{} has no video", path.string()));
  }
}

const AVStream* SegmentReader::stream(AVMediaType type) const {
  for (const AVStream* stream : std::span(input_->streams, input_->nb_streams)) {
    if (stream->codecpar->codec_type == type) return stream;
  }
  return nullptr;
}

bool SegmentReader::is_unredacted() const {
  const AVDictionaryEntry* comment = av_dict_get(input_->metadata, "comment", nullptr, 0);
  return comment != nullptr && std::string_view(comment->value) == unredacted_comment;
}

WallClock::time_point SegmentReader::end() const {
  const AVStream& video = *stream(AVMEDIA_TYPE_VIDEO);
  return start_ + to_duration(std::max<std::int64_t>(video.duration, 0), video);
}

void SegmentReader::seek(WallClock::time_point time) {
  if (time <= start_) return;
  const AVStream& video = *stream(AVMEDIA_TYPE_VIDEO);
  ffmpeg::check(av_seek_frame(input_.get(), video.index, to_ticks(time - start_, video),
                              AVSEEK_FLAG_BACKWARD),
                "seek in a recording");
}

ffmpeg::PacketPtr SegmentReader::next() {
  auto packet = ffmpeg::make_packet();
  const int status = av_read_frame(input_.get(), packet.get());
  if (status == AVERROR_EOF || status == AVERROR_INVALIDDATA) return nullptr;
  ffmpeg::check(status, "read a recording");
  return (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 ? nullptr : std::move(packet);
}

const AVStream& SegmentReader::stream_of(const AVPacket& packet) const {
  return *input_->streams[packet.stream_index];
}

WallClock::time_point SegmentReader::time_of(const AVPacket& packet) const {
  return start_ + to_duration(packet.dts, stream_of(packet));
}

}  // namespace cutwater::output
