#include "output/rtsp/doorman.hpp"

#include <string_view>

#include "output/rtsp/connection.hpp"

namespace cutwater::output {
namespace {

constexpr const char* key = "cutwater-doorman";
constexpr std::chrono::seconds wrong_password_delay{1};

/// Digests have one length, so comparing them tells nothing of a password's.
std::string digest_of(std::string_view text) {
  return gst::Text(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text.data(),
                                                 static_cast<gssize>(text.size())))
      .get();
}

bool equal_in_constant_time(const std::string& a, const std::string& b) {
  unsigned difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference |= static_cast<unsigned char>(a[i] ^ b[i]);
  return difference == 0;
}

/// The digest of the `user:password` that a request offers.
std::optional<std::string> offered_login(const GstRTSPMessage* request) {
  constexpr std::string_view scheme = "Basic ";
  char* header = nullptr;
  if (gst_rtsp_message_get_header(request, GST_RTSP_HDR_AUTHORIZATION, &header, 0) != GST_RTSP_OK ||
      g_ascii_strncasecmp(header, scheme.data(), scheme.size()) != 0) {
    return std::nullopt;
  }
  gsize size = 0;
  const gst::Text login(reinterpret_cast<char*>(g_base64_decode(header + scheme.size(), &size)));
  return digest_of({login.get(), size});
}

void ask_for_login(const GstRTSPContext& context) {
  gst_rtsp_message_init_response(context.response, GST_RTSP_STS_UNAUTHORIZED, nullptr,
                                 context.request);
  gst_rtsp_message_add_header(context.response, GST_RTSP_HDR_WWW_AUTHENTICATE,
                              "Basic realm=\"cutwater\"");
  gst_rtsp_client_send_message(context.client, context.session, context.response);
}

gboolean check(GstRTSPAuth* auth, GstRTSPContext* context, const char* what) {
  const auto doorman = gst::attached<Doorman>(auth, key);
  const std::string_view question = what;
  if (question == GST_RTSP_AUTH_CHECK_CONNECT) {
    // The parent class starts TLS here.
    const auto* parent = GST_RTSP_AUTH_CLASS(g_type_class_peek(GST_TYPE_RTSP_AUTH));
    return doorman->admits_connection(*context) ? parent->check(auth, context, what) : FALSE;
  }
  if (question == GST_RTSP_AUTH_CHECK_URL) return doorman->admits_request(*context) ? TRUE : FALSE;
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

Doorman::Doorman(const RtspServerSettings& settings) : max_viewers_(settings.max_viewers) {
  set_login(settings.login);
}

gst::Object<GstRTSPAuth> Doorman::make_auth(std::shared_ptr<Doorman> doorman) {
  gst::Object<GstRTSPAuth> auth(GST_RTSP_AUTH(g_object_new(auth_type(), nullptr)));
  gst::attach(auth.get(), key, std::move(doorman));
  return auth;
}

void Doorman::set_login(const std::optional<RtspServerSettings::Login>& login) {
  const std::lock_guard lock(mutex_);
  login_digest_.reset();
  if (login) login_digest_ = digest_of(login->user + ':' + login->password);
}

void Doorman::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  closing_.notify_all();
}

bool Doorman::admits_connection(const GstRTSPContext& context) {
  GList* clients = gst_rtsp_server_client_filter(context.server, nullptr, nullptr);
  const auto count = static_cast<int>(g_list_length(clients));
  g_list_free_full(clients, g_object_unref);
  if (count < max_viewers_) return true;
  crowded_.write(log::Level::warning,
                 fmt::format("RTSP: refused a viewer, since {} are connected", count));
  return false;
}

bool Doorman::admits_request(const GstRTSPContext& context) {
  // RTSP inside HTTP would let a web page in the operator's browser read the pictures.
  if (gst_rtsp_connection_is_tunneled(context.conn) != FALSE) {
    RtspConnection::of(context.client)->hang_up();
    return false;
  }
  const auto offered = offered_login(context.request);
  std::unique_lock lock(mutex_);
  if (!login_digest_ || (offered && equal_in_constant_time(*offered, *login_digest_))) return true;
  // Every client has a thread of its own, so only the one that guesses waits.
  if (offered) closing_.wait_for(lock, wrong_password_delay, [&] { return closed_; });
  lock.unlock();
  if (offered) {
    refused_.write(log::Level::warning, fmt::format("RTSP: wrong user name or password from {}",
                                                    gst_rtsp_connection_get_ip(context.conn)));
  }
  ask_for_login(context);
  return false;
}

}  // namespace cutwater::output
