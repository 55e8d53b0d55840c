#include "ingest/rtsp/jitter_bypass.hpp"

#include "core/base/owned.hpp"

namespace cutwater::ingest {
namespace {

/// rtpbin sets `latency` on whatever it is given as a jitter buffer.
void accept_latency(gpointer type_class, gpointer) {
  GObjectClass* object = G_OBJECT_CLASS(type_class);
  object->set_property = [](GObject*, guint, const GValue*, GParamSpec*) {};
  g_object_class_install_property(
      object, 1, g_param_spec_uint("latency", nullptr, nullptr, 0, G_MAXUINT, 0, G_PARAM_WRITABLE));
}

GType register_stand_in() {
  const Owned<GstElement, g_object_unref> identity(gst_element_factory_make("identity", nullptr));
  GTypeQuery parent;
  g_type_query(G_OBJECT_TYPE(identity.get()), &parent);
  return g_type_register_static_simple(parent.type, "CutwaterJitterBypass", parent.class_size,
                                       accept_latency, parent.instance_size, nullptr, {});
}

GstElement* make_stand_in(GstElement*, guint, gpointer) {
  static const GType type = register_stand_in();
  return GST_ELEMENT(g_object_new(type, nullptr));
}

void on_manager(GstElement*, GstElement* rtpbin, gpointer) {
  g_signal_connect(rtpbin, "request-jitterbuffer", G_CALLBACK(make_stand_in), nullptr);
}

}  // namespace

void bypass_jitter_buffer(GstElement* rtspsrc) {
  g_signal_connect(rtspsrc, "new-manager", G_CALLBACK(on_manager), nullptr);
}

}  // namespace cutwater::ingest
