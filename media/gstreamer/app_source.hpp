#pragma once

#include <memory>
#include <optional>
#include <string>

#include "media/gstreamer/handles.hpp"
#include "media/packet.hpp"

namespace cutwater::gst {

/// GStreamer's description of a stream, in a form that a shell needs no quotes for.
std::string caps_of(const StreamFormat& format);

/// Feeds packets to a pipeline without ever waiting for it. Video starts on a keyframe, and skips
/// to another when the pipeline falls behind. One thread at a time may call it.
class AppSource {
 public:
  enum class Outcome { sent, not_started, dropped };

  /// `pipeline` has an appsrc of that name, which may fall `backlog` packets behind.
  AppSource(GstElement* pipeline, const char* name, unsigned backlog);

  /// `origin` is the stream time that is 0 in the pipeline. By default that is the first packet's.
  Outcome push(const Packet& packet, std::optional<Duration> origin = {});
  /// Lets that many more packets wait.
  void widen_backlog(std::size_t packets) { extra_backlog_ = packets; }
  /// Whether it waits for a keyframe and has caught up, so that one would be of use.
  bool needs_keyframe() const { return !decodable_ && queued() == 0; }
  /// The stream time that is 0 in the pipeline. None until a packet has been sent.
  std::optional<Duration> start() const { return start_; }
  /// Makes the pipeline report an error.
  void fail();

 private:
  std::uint64_t queued() const;

  GlibObject<GstElement> element_;
  unsigned backlog_;
  std::size_t extra_backlog_ = 0;
  std::shared_ptr<const StreamFormat> format_;
  std::optional<Duration> start_;
  bool decodable_ = false;  ///< No packet is missing since the last keyframe.
};

}  // namespace cutwater::gst
