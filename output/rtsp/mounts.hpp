#pragma once

#include <string>

#include <gst/rtsp-server/rtsp-server.h>

#include "media/gstreamer/handles.hpp"

namespace cutwater::output {

/// The paths of the RTSP server. Any thread may call it.
class RtspMounts {
 public:
  RtspMounts(GstRTSPServer* server, GstRTSPLowerTrans transports)
      : points_(gst_rtsp_server_get_mount_points(server)), transports_(transports) {}

  void add(const std::string& path, GlibObject<GstRTSPMediaFactory> factory) {
    gst_rtsp_media_factory_set_protocols(factory.get(), transports_);
    gst_rtsp_mount_points_add_factory(points_.get(), ('/' + path).c_str(), factory.release());
  }

  void remove(const std::string& path) {
    gst_rtsp_mount_points_remove_factory(points_.get(), ('/' + path).c_str());
  }

 private:
  GlibObject<GstRTSPMountPoints> points_;
  GstRTSPLowerTrans transports_;
};

}  // namespace cutwater::output
