#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "media/gstreamer/app_source.hpp"
#include "output/rtsp/client_socket.hpp"

namespace cutwater::output {

/// What a viewer's session description announces.
struct Tracks {
  CodecId video = CodecId::h264;
  std::shared_ptr<const StreamFormat> audio;  ///< Null if there is no sound.

  /// A pipeline with an appsrc and a payloader for each track, in gst-launch's syntax.
  std::string pipeline() const;
};

/// One client's pipeline. It belongs to the client's GstRTSPMedia. One thread at a time may call
/// it, and any thread `disconnect`.
class Viewer {
 public:
  using Outcome = gst::AppSource::Outcome;

  Viewer(GstElement* pipeline, const Tracks& tracks, std::weak_ptr<ClientSocket> connection);

  /// Sound goes out only once the picture has started. Its outcome is always `not_started`.
  Outcome push(const Packet& packet);
  /// Starts a new viewer with packets that have already been sent to the others.
  void catch_up(std::span<const Packet> since_keyframe);
  bool needs_keyframe() const { return video_.needs_keyframe(); }
  bool has_started() const { return video_.start().has_value(); }
  void disconnect();

 private:
  const Tracks tracks_;
  const std::weak_ptr<ClientSocket> connection_;
  gst::AppSource video_;
  std::optional<gst::AppSource> audio_;
  /// The sound that it caught up with may overlap what follows.
  Duration last_sound_ = Duration::min();
};

/// The viewers of one path, and those who wait to learn its tracks. Any thread may call it.
class ViewerList {
 public:
  /// `fixed` is given if the tracks are known without seeing a packet.
  explicit ViewerList(std::optional<Tracks> fixed) : fixed_(std::move(fixed)) {}

  /// Waits for the next `announce`, unless the tracks are fixed. None if that takes too long.
  std::optional<Tracks> await_tracks();
  void announce(const Tracks& tracks);
  bool has_waiters() const;

  void add(const std::shared_ptr<Viewer>& viewer);
  std::vector<std::shared_ptr<Viewer>> viewers() const;
  int size() const;
  /// Disconnects all, and any who come later.
  void close();

 private:
  const std::optional<Tracks> fixed_;
  mutable std::mutex mutex_;
  std::condition_variable announced_;
  std::optional<Tracks> tracks_;
  int waiters_ = 0;
  std::vector<std::weak_ptr<Viewer>> viewers_;
  bool closed_ = false;
};

}  // namespace cutwater::output
