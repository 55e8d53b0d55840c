#pragma once

#include <memory>
#include <optional>
#include <string>

#include "media/gstreamer/handles.hpp"
#include "media/packet.hpp"

namespace cutwater::gst {

/// GStreamer's description of a stream, in a form that a shell needs no quotes for.
std::string caps_of(const StreamFormat& format);

/// Feeds packets to a pipeline without ever waiting for it. It starts on a keyframe, and skips to
/// another when the pipeline falls behind. One thread at a time may call it.
class AppSource {
 public:
  enum class Outcome { sent, not_started, dropped };

  /// `pipeline` has an appsrc named `source`, which may fall `backlog` packets behind.
  AppSource(GstElement* pipeline, unsigned backlog);

  Outcome push(const Packet& packet);
  /// Whether it waits for a keyframe and has caught up, so that one would be of use.
  bool needs_keyframe() const { return !decodable_ && queued() == 0; }
  /// Whether any packet has been sent.
  bool started() const { return start_.has_value(); }
  /// Makes the pipeline report an error.
  void fail();

 private:
  std::uint64_t queued() const;

  Object<GstElement> element_;
  unsigned backlog_;
  std::shared_ptr<const StreamFormat> format_;
  std::optional<Duration> start_;
  bool decodable_ = false;  ///< No packet is missing since the last keyframe.
};

}  // namespace cutwater::gst
