#pragma once

#include <initializer_list>
#include <memory>
#include <string>

#include <gst/gst.h>

#include "core/base/glib.hpp"

namespace cutwater::gst {

/// Starts GStreamer, and throws an Error if any of these elements is not installed.
void require(std::initializer_list<const char*> elements);

/// Makes a GObject share in owning `value`, until it is destroyed or `key` is set again.
template <class T>
void attach(void* object, const char* key, std::shared_ptr<T> value) {
  g_object_set_data_full(G_OBJECT(object), key, new std::shared_ptr<T>(std::move(value)),
                         [](void* held) { delete static_cast<std::shared_ptr<T>*>(held); });
}

/// What `attach` gave to the object, or null.
template <class T>
std::shared_ptr<T> attached(void* object, const char* key) {
  const auto* held = static_cast<std::shared_ptr<T>*>(g_object_get_data(G_OBJECT(object), key));
  return held != nullptr ? *held : nullptr;
}

/// Frees `error` and returns its message.
std::string take_message(GError* error);

}  // namespace cutwater::gst
