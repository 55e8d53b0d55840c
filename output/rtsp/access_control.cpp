#include "output/rtsp/access_control.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "core/base/time.hpp"
#include "output/rtsp/client_socket.hpp"

namespace cutwater::output {
namespace {

constexpr const char* key = "cutwater-access_control";

void ask_for_login(const GstRTSPContext& context) {
  gst_rtsp_message_init_response(context.response, GST_RTSP_STS_UNAUTHORIZED, nullptr,
                                 context.request);
  gst_rtsp_message_add_header(context.response, GST_RTSP_HDR_WWW_AUTHENTICATE,
                              "Basic realm=\"cutwater\"");
  gst_rtsp_client_send_message(context.client, context.session, context.response);
}

gboolean check(GstRTSPAuth* auth, GstRTSPContext* context, const char* what) {
  const auto access_control = gst::attached<AccessControl>(auth, key);
  const std::string_view question = what;
  if (question == GST_RTSP_AUTH_CHECK_CONNECT) {
    // The parent class starts TLS here.
    const auto* parent = GST_RTSP_AUTH_CLASS(g_type_class_peek(GST_TYPE_RTSP_AUTH));
    return access_control->admits_connection(*context) ? parent->check(auth, context, what) : FALSE;
  }
  if (question == GST_RTSP_AUTH_CHECK_URL)
    return access_control->admits_request(*context) ? TRUE : FALSE;
  // A client may not have the stream sent to an address other than its own.
  return question == GST_RTSP_AUTH_CHECK_TRANSPORT_CLIENT_SETTINGS ? FALSE : TRUE;
}

GType auth_type() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_RTSP_AUTH, "CutwaterRtspAuth", sizeof(GstRTSPAuthClass),
      [](void* functions, void*) { static_cast<GstRTSPAuthClass*>(functions)->check = check; },
      sizeof(GstRTSPAuth), nullptr, GTypeFlags{});
  return type;
}

}  // namespace

AccessControl::AccessControl(const RtspServerSettings& settings)
    : max_viewers_(settings.max_viewers), login_(settings.login) {}

gst::Object<GstRTSPAuth> AccessControl::make_auth(std::shared_ptr<AccessControl> access_control) {
  gst::Object<GstRTSPAuth> auth(GST_RTSP_AUTH(g_object_new(auth_type(), nullptr)));
  gst::attach(auth.get(), key, std::move(access_control));
  return auth;
}

std::optional<Login> AccessControl::exchange_login(const std::optional<Login>& login) {
  const std::lock_guard lock(mutex_);
  return std::exchange(login_, login);
}

bool AccessControl::admits_connection(const GstRTSPContext& context) {
  auto connections = ClientSocket::all_of(context.server);
  const std::size_t count = connections.size();
  if (count < max_viewers_) return true;
  // Connections that play nothing must not keep viewers out, so the stalest is closed. It takes a
  // moment to end, which is why the count may pass the limit.
  std::erase_if(connections, [](const auto& connection) { return !connection->is_idle(); });
  if (!connections.empty() && count < 2 * max_viewers_) {
    std::ranges::min(connections, {}, &ClientSocket::last_in_use)->hang_up();
    return true;
  }
  crowded_.write(log::Level::warning,
                 fmt::format("RTSP: refused a viewer, since {} are connected", count));
  return false;
}

bool AccessControl::admits_request(const GstRTSPContext& context) {
  // RTSP inside HTTP would let a web page in the operator's browser read the pictures.
  if (gst_rtsp_connection_is_tunneled(context.conn) != FALSE) {
    ClientSocket::of(context.client)->hang_up();
    return false;
  }
  if (accepts(context)) return true;
  ask_for_login(context);
  return false;
}

bool AccessControl::accepts(const GstRTSPContext& context) {
  char* offered = nullptr;
  gst_rtsp_message_get_header(context.request, GST_RTSP_HDR_AUTHORIZATION, &offered, 0);
  if (offered == nullptr) return lets_in("");

  const bool right = lets_in(offered);
  const std::string address = gst_rtsp_connection_get_ip(context.conn);
  if (!right) {
    refused_.write(log::Level::warning,
                   fmt::format("RTSP: wrong user name or password from {}", address));
  }
  // Every client has a thread of its own to wait on.
  return sleep_until(throttle_.answer_at(address, right), closing_.get_token()) && right;
}

bool AccessControl::lets_in(const std::string& authorization) {
  const std::lock_guard lock(mutex_);
  return !login_ || login_->is_offered_by(authorization);
}

}  // namespace cutwater::output
