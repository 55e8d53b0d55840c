#pragma once

#include <map>
#include <memory>
#include <new>
#include <string>
#include <string_view>

extern "C" {
#include <libavcodec/avcodec.h>
}

#include "core/base/error.hpp"
#include "core/base/owned.hpp"

/// Owners of FFmpeg's handles, and its status codes as exceptions. One thread at a time may use
/// each handle.
namespace cutwater::ffmpeg {

using BufferRef = Owned<AVBufferRef, av_buffer_unref>;
using CodecContext = Owned<AVCodecContext, avcodec_free_context>;
using FramePtr = Owned<AVFrame, av_frame_free>;
using PacketPtr = Owned<AVPacket, av_packet_free>;
using Parameters = Owned<AVCodecParameters, avcodec_parameters_free>;

/// Throws if one of FFmpeg's allocators returned null.
template <class T>
T* allocated(T* handle) {
  if (handle == nullptr) throw std::bad_alloc();
  return handle;
}

inline FramePtr make_frame() { return FramePtr(allocated(av_frame_alloc())); }
inline PacketPtr make_packet() { return PacketPtr(allocated(av_packet_alloc())); }

/// A read-only buffer over `data`, which keeps `owner` alive for as long as FFmpeg refers to it.
BufferRef share(std::shared_ptr<const void> owner, std::uint8_t* data, std::size_t size);

inline std::string_view bytes_of(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)};
}

using OptionMap = std::map<std::string, std::string>;

/// Options in the form that FFmpeg's functions take.
class Dictionary {
 public:
  explicit Dictionary(const OptionMap& options);
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  AVDictionary** get() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

/// A call into FFmpeg failed.
class Failure : public Error {
 public:
  Failure(int status, std::string_view action);

  int status() const { return status_; }

 private:
  int status_;
};

std::string describe(int status);

/// Throws a Failure if `status` is negative. `action` completes "cannot ...".
void check(int status, std::string_view action);

}  // namespace cutwater::ffmpeg
