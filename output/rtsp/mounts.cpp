#include "output/rtsp/mounts.hpp"

#include <algorithm>
#include <ranges>

namespace cutwater::output {
namespace {

/// The `/stream=N` by which a client names a track, or nothing. It ends the URL, query and all.
std::string_view track_of(std::string_view url) {
  const std::size_t start = url.rfind("/stream=");
  return start == std::string_view::npos ? "" : url.substr(start);
}

/// gst-rtsp-server takes `/a/b` for a track of `/a` if it serves both and a third sorts between
/// them. So it is given names that do not nest, such as `/a~b`, which clients then use too.
std::string mount_name(std::string path) {
  std::ranges::replace(path, '/', '~');
  return '/' + path;
}

char* make_path(GstRTSPMountPoints*, const GstRTSPUrl* url) {
  const GlibText text(gst_rtsp_url_get_request_uri(url));
  return g_strdup(mount_name(stream_path_of(text.get())).append(track_of(text.get())).c_str());
}

GType mount_points_type() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_RTSP_MOUNT_POINTS, "CutwaterMountPoints", sizeof(GstRTSPMountPointsClass),
      [](void* functions, void*) {
        static_cast<GstRTSPMountPointsClass*>(functions)->make_path = make_path;
      },
      sizeof(GstRTSPMountPoints), nullptr, GTypeFlags{});
  return type;
}

}  // namespace

std::string stream_path_of(std::string_view url) {
  url.remove_suffix(track_of(url).size());
  url = url.substr(0, url.find('?'));
  if (!url.starts_with('/')) {
    const std::size_t host = url.find("://");
    if (host == std::string_view::npos) return {};
    url.remove_prefix(std::min(url.find('/', host + 3), url.size()));
  }
  std::string path;
  for (const auto name : std::views::split(url, '/')) {
    if (!name.empty()) path.append(path.empty() ? "" : "/").append(name.begin(), name.end());
  }
  std::ranges::replace(path, '~', '/');
  return path;
}

RtspMounts::RtspMounts(GstRTSPServer* server, GstRTSPLowerTrans transports)
    : points_(GST_RTSP_MOUNT_POINTS(g_object_new(mount_points_type(), nullptr))),
      transports_(transports) {
  gst_rtsp_server_set_mount_points(server, points_.get());
}

void RtspMounts::add(const std::string& path, GlibObject<GstRTSPMediaFactory> factory) {
  gst_rtsp_media_factory_set_protocols(factory.get(), transports_);
  gst_rtsp_mount_points_add_factory(points_.get(), mount_name(path).c_str(), factory.release());
}

void RtspMounts::remove(const std::string& path) {
  gst_rtsp_mount_points_remove_factory(points_.get(), mount_name(path).c_str());
}

}  // namespace cutwater::output
