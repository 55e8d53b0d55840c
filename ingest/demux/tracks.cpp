#include "ingest/demux/tracks.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "media/ffmpeg/compat.hpp"
#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

std::span<AVStream*> tracks_of(const AVFormatContext& input) {
  return {input.streams, input.nb_streams};
}

}  // namespace

void analyze_tracks(AVFormatContext& input) {
  std::vector<AVDictionary*> options(input.nb_streams);
  const auto limit = static_cast<std::int64_t>(Size{max_picture_side, max_picture_side}.area());
  for (AVDictionary*& track : options) av_dict_set_int(&track, "max_pixels", limit, 0);
  avformat_find_stream_info(&input, options.data());
  for (AVDictionary*& track : options) av_dict_free(&track);
}

std::vector<AVStream*> video_tracks(const AVFormatContext& input) {
  std::vector<AVStream*> tracks;
  std::ranges::copy_if(tracks_of(input), std::back_inserter(tracks), [](const AVStream* track) {
    const AVCodecParameters& video = *track->codecpar;
    return video.codec_type == AVMEDIA_TYPE_VIDEO && video.codec_id != AV_CODEC_ID_ANSI &&
           video.codec_id != AV_CODEC_ID_BINTEXT &&
           !(track->disposition & AV_DISPOSITION_ATTACHED_PIC);
  });
  return tracks;
}

AVStream* best_video_track(const AVFormatContext& input,
                           const std::deque<ffmpeg::PacketPtr>& first_packets) {
  const std::vector<AVStream*> tracks = video_tracks(input);
  if (tracks.empty()) return nullptr;
  const bool all_declared = std::ranges::none_of(tracks, std::logical_not(), &AVStream::nb_frames);
  const auto frames_in = [&](const AVStream* track) -> std::int64_t {
    if (all_declared) return track->nb_frames;
    return std::ranges::count(first_packets, track->index, &AVPacket::stream_index);
  };
  const std::int64_t most = frames_in(std::ranges::max(tracks, {}, frames_in));
  return std::ranges::max(tracks, {}, [&](const AVStream* track) {
    const bool moves = frames_in(track) > 1 && frames_in(track) > most / 4;
    const bool decodable = avcodec_find_decoder(track->codecpar->codec_id) != nullptr;
    return std::tuple(moves, decodable, track->codecpar->height);
  });
}

bool has_audio(const AVFormatContext& input) {
  return std::ranges::any_of(tracks_of(input), [](const AVStream* track) {
    return track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && track->codecpar->sample_rate > 0;
  });
}

StreamFormat format_of(AVFormatContext& input, AVStream& track) {
  StreamFormat format = ffmpeg::format_of(*track.codecpar);
  format.frame_rate = ffmpeg::if_positive(av_guess_frame_rate(&input, &track, nullptr));
  format.sample_aspect = ffmpeg::if_positive(track.sample_aspect_ratio);
  format.display = ffmpeg::display_of(track);
  return format;
}

}  // namespace cutwater::ingest
