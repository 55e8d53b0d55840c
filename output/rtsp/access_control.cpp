#include "output/rtsp/access_control.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "core/base/time.hpp"
#include "output/rtsp/client_socket.hpp"
#include "output/rtsp/mounts.hpp"

namespace cutwater::output {
namespace {

constexpr const char* key = "cutwater-access_control";

/// Read from the parsed URL, as the mounts read it. Empty for the server as a whole.
std::string stream_path_in(const GstRTSPContext& context) {
  if (context.uri == nullptr) return {};
  return stream_path_of(GlibText(gst_rtsp_url_get_request_uri(context.uri)).get());
}

/// Whether an output has the request's path.
bool is_served(const GstRTSPContext& context) {
  if (context.uri == nullptr) return false;
  const GlibObject<GstRTSPMountPoints> mounts(gst_rtsp_client_get_mount_points(context.client));
  const GlibText path(gst_rtsp_mount_points_make_path(mounts.get(), context.uri));
  int length = 0;
  return GlibObject<GstRTSPMediaFactory>(
             gst_rtsp_mount_points_match(mounts.get(), path.get(), &length)) != nullptr;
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
  // The path may have got an output since the request was checked.
  if (question == GST_RTSP_AUTH_CHECK_MEDIA_FACTORY_ACCESS)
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
    : max_viewers_(settings.max_viewers), access_(settings.access) {}

GlibObject<GstRTSPAuth> AccessControl::make_auth(std::shared_ptr<AccessControl> access_control) {
  GlibObject<GstRTSPAuth> auth(GST_RTSP_AUTH(g_object_new(auth_type(), nullptr)));
  gst::attach(auth.get(), key, std::move(access_control));
  return auth;
}

void AccessControl::set_access(const StreamAccess& access, GstRTSPServer* server) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(access_, access) == access) return;
  const auto holds = [&](const ClientSocket::Grant& grant) {
    return access.is_public(grant.path) ||
           std::ranges::count(access.logins_for(grant.path), grant.login) > 0;
  };
  for (const auto& connection : ClientSocket::all_of(server)) {
    if (!std::ranges::all_of(connection->grants, holds)) connection->hang_up();
  }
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
  const Answer answer = grant(context);
  if (delay_answer(context, answer) && answer == Answer::right) return true;
  ask_for_login(context, answer);
  return false;
}

AccessControl::Answer AccessControl::grant(const GstRTSPContext& context) {
  const auto connection = ClientSocket::of(context.client);
  ClientSocket::Grant grant{.path = stream_path_in(context)};
  const std::lock_guard lock(mutex_);
  std::vector<Login> logins = access_.logins_for(grant.path);
  bool is_open = access_.is_public(grant.path);
  // Some clients ask the server as a whole what it can do, or keep alive so. That reveals nothing.
  if (grant.path.empty() &&
      (context.method == GST_RTSP_OPTIONS || context.method == GST_RTSP_GET_PARAMETER)) {
    for (const auto& viewer : access_.viewers) logins.push_back(viewer.login);
    is_open = is_open || !access_.public_paths.empty();
  }
  Answer best = is_open ? Answer::right : Answer::wrong;
  for (const Login& login : logins) {
    const Answer answer = logins_.check(login, *context.request, grant.path, connection->nonce);
    if (answer == Answer::right) grant.login = login;
    best = std::max(best, answer);
  }
  auto& grants = connection->grants;
  if (best == Answer::right && is_served(context) && std::ranges::count(grants, grant) == 0)
    grants.push_back(grant);
  return best;
}

bool AccessControl::delay_answer(const GstRTSPContext& context, Answer answer) {
  char* offered = nullptr;
  gst_rtsp_message_get_header(context.request, GST_RTSP_HDR_AUTHORIZATION, &offered, 0);
  if (offered == nullptr) return true;
  const std::string address = gst_rtsp_connection_get_ip(context.conn);
  if (answer == Answer::wrong) {
    refused_.write(log::Level::warning,
                   fmt::format("RTSP: wrong user name or password from {}", address));
  }
  // Every client has a thread of its own to wait on.
  return sleep_until(throttle_.answer_at(address, answer != Answer::wrong), closing_.get_token());
}

void AccessControl::ask_for_login(const GstRTSPContext& context, Answer answer) {
  gst_rtsp_message_init_response(context.response, GST_RTSP_STS_UNAUTHORIZED, nullptr,
                                 context.request);
  {
    const std::lock_guard lock(mutex_);
    logins_.challenge(*context.response, answer, ClientSocket::of(context.client)->nonce);
  }
  gst_rtsp_client_send_message(context.client, context.session, context.response);
}

}  // namespace cutwater::output
