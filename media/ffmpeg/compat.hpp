#pragma once

#include <optional>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include "media/stream_format.hpp"

/// What is written differently from one version of FFmpeg to another, from 5.1 to 8.
namespace cutwater::ffmpeg {

bool is_keyframe(const AVFrame& frame);
bool is_interlaced(const AVFrame& frame);

std::optional<DisplayMatrix> display_of(const AVStream& stream);
void set_display(AVStream& stream, const DisplayMatrix& matrix);

/// Lets a decoder call `get_buffer2` from any of its threads.
void allow_threaded_callbacks(AVCodecContext& decoder);

}  // namespace cutwater::ffmpeg
