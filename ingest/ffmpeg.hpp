#pragma once

#include <new>
#include <optional>
#include <string>
#include <string_view>

extern "C" {
#include <libavcodec/avcodec.h>
}

#include "core/base/owned.hpp"
#include "core/base/time.hpp"

/// Owners of FFmpeg's handles, and its errors in words.
namespace cutwater::ingest::ffmpeg {

using BufferRef = Owned<AVBufferRef, av_buffer_unref>;
using CodecContext = Owned<AVCodecContext, avcodec_free_context>;
using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;
using Parameters = Owned<AVCodecParameters, avcodec_parameters_free>;

template <class T>
T* allocated(T* handle) {
  if (!handle) throw std::bad_alloc();
  return handle;
}

inline Frame make_frame() { return Frame(allocated(av_frame_alloc())); }
inline Packet make_packet() { return Packet(allocated(av_packet_alloc())); }

std::string describe(int status);

/// Throws an Error if `status` is one. `action` completes "cannot ...".
void check(int status, std::string_view action);

std::optional<Duration> to_duration(std::int64_t timestamp, AVRational time_base);

/// Stops FFmpeg from printing, for the whole process: its messages quote URLs with their passwords.
void capture_log();

enum class Speaker { codec, container };

/// The errors that FFmpeg has logged on this thread since the last call, on one line.
std::string take_complaints(Speaker speaker);

}  // namespace cutwater::ingest::ffmpeg
