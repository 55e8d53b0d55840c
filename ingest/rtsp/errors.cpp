#include "ingest/rtsp/errors.hpp"

#include <fmt/core.h>
#include <gst/rtsp/rtsp.h>

#include "core/base/owned.hpp"
#include "ingest/live/connection.hpp"

namespace cutwater::ingest {
namespace {

/// rtspsrc calls every failure to connect a "generic error", so this asks the system again.
std::string why_unreachable(const Address& address, GCancellable* cancel) {
  const Owned<GSocketClient, g_object_unref> client(g_socket_client_new());
  GError* error = nullptr;
  const Owned<GSocketConnection, g_object_unref> connection(g_socket_client_connect_to_uri(
      client.get(), address.shown().c_str(), GST_RTSP_DEFAULT_PORT, cancel, &error));
  const Owned<GError, g_error_free> failure(error);
  return failure ? failure->message : "the connection failed";
}

guint rtsp_status(GstMessage* message) {
  const GstStructure* details = nullptr;
  gst_message_parse_error_details(message, &details);
  guint status = 0;
  if (details) gst_structure_get_uint(details, "rtsp-status-code", &status);
  return status;
}

std::string explain_status(guint status) {
  const char* advice = status == GST_RTSP_STS_NOT_FOUND               ? "; check the URL's path"
                       : status == GST_RTSP_STS_UNSUPPORTED_TRANSPORT ? "; try the other transport"
                                                                      : "";
  const char* name = gst_rtsp_status_as_text(static_cast<GstRTSPStatusCode>(status));
  return fmt::format("the camera answered {} {}{}", status, name ? name : "(unknown)", advice);
}

}  // namespace

std::exception_ptr explain_rtsp_error(GstMessage* message, const Address& address,
                                      GCancellable* cancel) {
  GError* error = nullptr;
  gchar* debug = nullptr;
  gst_message_parse_error(message, &error, &debug);
  const Owned<GError, g_error_free> failure(error);
  const Owned<char, g_free> trace(debug);
  const guint status = rtsp_status(message);
  if (g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED) ||
      status == GST_RTSP_STS_UNAUTHORIZED || status == GST_RTSP_STS_FORBIDDEN) {
    return std::make_exception_ptr(AccessDenied(address));
  }
  // The trace's first line is a place in GStreamer's source.
  std::string cause = debug ? debug : error->message;
  cause.erase(0, cause.find('\n') + 1);
  if (status != 0) {
    cause = explain_status(status);
  } else if (cause.starts_with("Failed to connect")) {
    cause = why_unreachable(address, cancel);
  } else if (cause.find("end-of-file") != std::string::npos) {
    cause = "the camera closed the connection";
  } else {
    cause = "RTSP failed: " + address.scrubbed(cause);
  }
  return std::make_exception_ptr(Error(cause));
}

std::string explain_certificate(GTlsCertificateFlags faults) {
  const char* fault = "is not valid";
  if (faults & G_TLS_CERTIFICATE_UNKNOWN_CA) {
    fault = "is not signed by a trusted authority; set ca_file";
  } else if (faults & G_TLS_CERTIFICATE_BAD_IDENTITY) {
    fault = "is for another host name";
  } else if (faults & (G_TLS_CERTIFICATE_EXPIRED | G_TLS_CERTIFICATE_NOT_ACTIVATED)) {
    fault = "has expired, or is not valid yet";
  }
  return fmt::format("the camera's TLS certificate {}", fault);
}

}  // namespace cutwater::ingest
