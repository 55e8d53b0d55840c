#pragma once

#include <string>
#include <string_view>

#include <gst/rtsp-server/rtsp-server.h>

#include "media/gstreamer/handles.hpp"

namespace cutwater::output {

/// The path of the stream that a URL is about: `a/b` for `rtsp://host/a/b/stream=0`.
std::string stream_path_of(std::string_view url);

/// The paths of the RTSP server. Any thread may call it.
class RtspMounts {
 public:
  RtspMounts(GstRTSPServer* server, GstRTSPLowerTrans transports);

  void add(const std::string& path, GlibObject<GstRTSPMediaFactory> factory);
  void remove(const std::string& path);

 private:
  GlibObject<GstRTSPMountPoints> points_;
  GstRTSPLowerTrans transports_;
};

}  // namespace cutwater::output
