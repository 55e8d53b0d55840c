#pragma once

#include <glib-object.h>

#include "core/base/owned.hpp"

namespace cutwater {

/// One reference to a GObject, such as a socket of GIO's or an element of GStreamer's.
template <class T>
using GlibObject = Owned<T, g_object_unref>;

/// A string that GLib has allocated.
using GlibText = Owned<char, g_free>;

}  // namespace cutwater
