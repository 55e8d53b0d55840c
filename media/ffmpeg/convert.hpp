#pragma once

#include <optional>

#include "media/ffmpeg/handles.hpp"
#include "media/packet.hpp"

/// Conversions between our types and FFmpeg's.
namespace cutwater::ffmpeg {

inline constexpr AVRational nanoseconds{1, 1'000'000'000};
/// The time base of RTP video and MPEG-TS, which our encoders use too.
inline constexpr AVRational video_clock{1, 90'000};

constexpr AVRational rational(Ratio ratio) { return {ratio.numerator, ratio.denominator}; }
/// None unless both parts are positive.
std::optional<Ratio> if_positive(AVRational ratio);

std::int64_t to_timestamp(Duration time, AVRational time_base);
/// None if the timestamp is unset, or so large that arithmetic on it could overflow.
std::optional<Duration> to_duration(std::int64_t timestamp, AVRational time_base);

AVCodecID codec_of(const StreamFormat& format);
/// Leaves the frame rate, the aspect and the display matrix unset: FFmpeg keeps those on a stream.
StreamFormat format_of(const AVCodecParameters& parameters);
Parameters parameters_of(const StreamFormat& format);

/// Takes over a packet that is timed in `time_base`.
Packet from_av(PacketPtr packet, std::shared_ptr<const StreamFormat> format, AVRational time_base);
/// A packet that shares the bytes, timed in `time_base`.
PacketPtr to_av(const Packet& packet, AVRational time_base);

/// A frame with the colour tags and the aspect of a picture, and no pixels yet.
FramePtr frame_like(const Picture& picture, Size size, AVPixelFormat format);
/// A frame that shares a picture's planes, and shows their top left `size`.
FramePtr view_of(const Picture& picture, Size size, AVPixelFormat format = AV_PIX_FMT_YUV420P);

}  // namespace cutwater::ffmpeg
