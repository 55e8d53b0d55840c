#pragma once

#include <exception>
#include <string>

#include <gio/gio.h>
#include <gst/gst.h>

#include "ingest/address.hpp"

namespace cutwater::ingest {

/// The error that an error message of rtspsrc's stands for, in words that name its cause. It may
/// try the camera's port to find that out; `cancel` ends the wait.
std::exception_ptr explain_rtsp_error(GstMessage* message, const Address& address,
                                      GCancellable* cancel);

std::string explain_certificate(GTlsCertificateFlags faults);

}  // namespace cutwater::ingest
