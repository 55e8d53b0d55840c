#pragma once

#include <deque>
#include <memory>
#include <vector>

extern "C" {
#include <libavformat/avformat.h>
}

#include "media/ffmpeg/handles.hpp"
#include "media/stream_format.hpp"

/// The tracks of a container, which libavformat calls streams.
namespace cutwater::ingest {

/// Finds the tracks' sizes and rates. FFmpeg decodes a little for that, but no oversized picture.
void analyze_tracks(AVFormatContext& input);

/// Leaves out cover art, and the text files that FFmpeg offers to draw as video.
std::vector<AVStream*> video_tracks(const AVFormatContext& input);
/// The largest of the tracks that move. Phones put a larger still beside the video, which shows in
/// its share of the input's `first_packets`. Null if there is no video.
AVStream* best_video_track(const AVFormatContext& input,
                           const std::deque<ffmpeg::PacketPtr>& first_packets);
bool has_audio(const AVFormatContext& input);

StreamFormat format_of(AVFormatContext& input, AVStream& track);

}  // namespace cutwater::ingest
