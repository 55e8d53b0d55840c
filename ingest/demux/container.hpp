#pragma once

#include <optional>
#include <stop_token>
#include <string>

extern "C" {
#include <libavformat/avformat.h>
}

#include "ingest/demux/callback_input.hpp"
#include "ingest/source_settings.hpp"

namespace cutwater::ingest {

/// A source that libavformat has opened: a file, a pipe, a device or a URL. It belongs to one
/// thread, whose waits `stop` ends. Its errors do not name the source.
class Container {
 public:
  struct Options {
    /// Gives an MPEG transport stream, which is read in place of the source's address.
    ReadFunction transport_stream;
    bool still_wanted = false;  ///< Of a motion photo, the image is read and not the video.
  };

  Container(SourceSettings settings, std::stop_token stop, Options options);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  AVFormatContext& context() const { return *context_; }
  bool is_format(std::string_view name) const { return context_->iformat->name == name; }
  /// Whether it is an HTTP camera's MJPEG, whose bytes are for a JpegSplitter.
  bool is_mjpeg() const { return mjpeg_; }
  bool is_motion_photo() const { return motion_photo_video_.has_value(); }
  /// The first bytes of a file or a pipe.
  std::string_view head() const { return callback_input_ ? callback_input_->head() : head_; }

  /// Throws an Error that explains a failed call.
  [[noreturn]] void fail(int status) const;
  /// Throws an Error that says what the input is instead of video.
  [[noreturn]] void fail_without_video() const;

 private:
  int open_url(AVFormatContext& context, AVIOContext** io, const char* url, int flags,
               AVDictionary** options);
  bool is_interrupted();

  const SourceSettings settings_;
  const std::stop_token stop_;
  decltype(AVFormatContext::io_open) default_open_ = nullptr;
  AVDictionary** opening_with_ = nullptr;  ///< The options of the URL that is being opened.
  std::string head_;
  std::optional<std::int64_t> motion_photo_video_;
  bool mjpeg_ = false;
  std::optional<CallbackInput> callback_input_;
  Owned<AVFormatContext, avformat_close_input> context_;
};

}  // namespace cutwater::ingest
