#include "tests/support/clip.hpp"

#include <fmt/core.h>

extern "C" {
#include <libavformat/avformat.h>
}

#include "core/base/error.hpp"

namespace cutwater::test {
namespace {

Command ffmpeg() { return {"ffmpeg", "-v", "error", "-nostdin", "-y"}; }

void append(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

Command encoder_options(const Footage& footage) {
  const int interval = footage.keyframe_interval;
  if (footage.codec == Codec::mjpeg) {
    // RTP carries no Huffman tables, so only the standard ones survive it.
    return {"-c:v", "mjpeg", "-pix_fmt", "yuvj420p", "-huffman", "default", "-q:v", "4"};
  }
  const std::string shared =
      fmt::format("keyint={0}:min-keyint={0}:bframes={1}:b-adapt=0:scenecut=0:open-gop=0", interval,
                  footage.b_frames);
  Command options{"-pix_fmt", "yuv420p", "-preset", "ultrafast"};
  if (footage.codec == Codec::h264) {
    append(options, {"-c:v", "libx264", "-x264-params", shared});
  } else {
    append(options, {"-c:v", "libx265", "-x265-params", shared + ":info=0:log-level=error"});
  }
  return options;
}

Codec codec_of(AVCodecID id) {
  if (id == AV_CODEC_ID_H264) return Codec::h264;
  if (id == AV_CODEC_ID_HEVC) return Codec::h265;
  if (id == AV_CODEC_ID_MJPEG) return Codec::mjpeg;
  throw Error(fmt::format("a test camera cannot send {}", avcodec_get_name(id)));
}

/// Reads the packets of a file's first stream as they are stored.
Clip read_packets(const std::filesystem::path& file) {
  AVFormatContext* input = nullptr;
  if (avformat_open_input(&input, file.c_str(), nullptr, nullptr) < 0) {
    throw Error(fmt::format("cannot open {}", file.string()));
  }
  const std::shared_ptr<void> closer(input, [&](void*) { avformat_close_input(&input); });
  if (avformat_find_stream_info(input, nullptr) < 0) {
    throw Error(fmt::format("cannot read {}", file.string()));
  }
  const AVStream& stream = *input->streams[0];
  Clip clip{.codec = codec_of(stream.codecpar->codec_id),
            .size = {stream.codecpar->width, stream.codecpar->height},
            .frame_interval = from_seconds(1 / av_q2d(stream.r_frame_rate))};
  for (AVPacket packet{}; av_read_frame(input, &packet) == 0; av_packet_unref(&packet)) {
    if (packet.stream_index != 0) continue;
    const double seconds = (packet.pts - stream.start_time) * av_q2d(stream.time_base);
    clip.packets.push_back({{packet.data, packet.data + packet.size}, from_seconds(seconds)});
  }
  return clip;
}

}  // namespace

std::filesystem::path write_footage(const std::filesystem::path& file, const Footage& footage) {
  Command command = ffmpeg();
  append(command, {"-f", "lavfi", "-i",
                   fmt::format("{},fps={},scale={}:{},setsar=1", footage.source, footage.frame_rate,
                               footage.size.width, footage.size.height),
                   "-frames:v", std::to_string(footage.frames)});
  append(command, encoder_options(footage));
  append(command, footage.options);
  command.push_back("file:" + file.string());
  output_of(command);
  return file;
}

std::shared_ptr<const Clip> Clip::load(const std::filesystem::path& file) {
  Clip clip = read_packets(file);
  if (clip.codec != Codec::mjpeg && file.extension() != ".ts") {
    const TempFolder folder;
    Command command = ffmpeg();
    append(command, {"-i", file, "-map", "0:v:0", "-c", "copy", folder / "annex-b.ts"});
    output_of(command);
    clip = read_packets(folder / "annex-b.ts");
  }
  return std::make_shared<Clip>(std::move(clip));
}

std::shared_ptr<const Clip> Clip::make(const Footage& footage) {
  const TempFolder folder;
  return load(write_footage(folder / (footage.codec == Codec::mjpeg ? "a.avi" : "a.ts"), footage));
}

}  // namespace cutwater::test
