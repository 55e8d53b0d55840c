#include "media/gstreamer/handles.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"

namespace cutwater::gst {

void require(std::initializer_list<const char*> elements) {
  GError* error = nullptr;
  if (gst_init_check(nullptr, nullptr, &error) == FALSE) {
    throw Error("cannot start GStreamer: " + take_message(error));
  }
  for (const char* element : elements) {
    if (!GlibObject<GstElementFactory>(gst_element_factory_find(element))) {
      throw Error(fmt::format(
          "GStreamer has no {} element; install gstreamer1.0-plugins-base, -good and -bad",
          element));
    }
  }
}

std::string take_message(GError* error) {
  const Owned<GError, g_error_free> owned(error);
  return owned ? owned->message : "no reason given";
}

}  // namespace cutwater::gst
