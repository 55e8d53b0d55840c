#pragma once

#include <map>
#include <string>
#include <string_view>

extern "C" {
#include <libavcodec/avcodec.h>
}

#include "core/base/error.hpp"
#include "core/base/owned.hpp"
#include "core/base/time.hpp"
#include "core/picture/picture.hpp"

/// Thin owners of FFmpeg's objects. One thread at a time may call each.
namespace cutwater::output::av {

using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;
using Options = std::map<std::string, std::string>;

/// The unit of the timestamps that encoders see.
inline constexpr AVRational ticks{1, 90'000};

class Failure : public Error {
 public:
  Failure(int status, std::string_view action);

  int status() const { return status_; }

 private:
  int status_;
};

/// Throws a Failure if `status` is negative. `action` completes "cannot ...".
void check(int status, std::string_view action);

/// Throws if one of FFmpeg's allocators returned null.
template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

class Dictionary {
 public:
  explicit Dictionary(const Options& options);
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  AVDictionary** get() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

constexpr AVRational rational(Ratio ratio) { return {ratio.numerator, ratio.denominator}; }
std::int64_t to_timestamp(Duration time, AVRational unit);
Duration to_duration(std::int64_t timestamp, AVRational unit);

/// A frame that shares the planes of a picture in host memory, and shows their top left `size`.
Frame view_of(const Picture& picture, Size size, AVPixelFormat format = AV_PIX_FMT_YUV420P);

inline std::string_view bytes_of(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)};
}

}  // namespace cutwater::output::av
