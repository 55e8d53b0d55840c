#pragma once

#include <memory>

#include <gst/gst.h>

/// Owners of GLib's and GStreamer's handles.
namespace cutwater::ingest::gstreamer {

template <auto release>
struct Release {
  template <class T>
  void operator()(T* handle) const noexcept {
    release(handle);
  }
};

template <class T, auto release = g_object_unref>
using Handle = std::unique_ptr<T, Release<release>>;

using Failure = Handle<GError, g_error_free>;
using Text = Handle<char, g_free>;

}  // namespace cutwater::ingest::gstreamer
