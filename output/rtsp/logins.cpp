#include "output/rtsp/logins.hpp"

#include <random>

#include <fmt/core.h>

#include "media/gstreamer/handles.hpp"

namespace cutwater::output {
namespace {

constexpr const char* realm = "cutwater";

std::string parameter(const GstRTSPAuthCredential& credential, const char* name) {
  for (GstRTSPAuthParam** each = credential.params; each != nullptr && *each != nullptr; ++each) {
    const bool found = g_ascii_strcasecmp((*each)->name, name) == 0;
    if (found && (*each)->value != nullptr) return (*each)->value;
  }
  return {};
}

}  // namespace

RtspLogins::RtspLogins() {
  std::random_device random;
  for (int word = 0; word < 8; ++word) secret_ += fmt::format("{:08x}", random());
}

std::string RtspLogins::nonce_for(const std::string& address) const {
  const GlibText digest(g_compute_hmac_for_string(G_CHECKSUM_SHA256,
                                                  reinterpret_cast<const guchar*>(secret_.data()),
                                                  secret_.size(), address.c_str(), -1));
  return {digest.get(), 32};
}

void RtspLogins::challenge(GstRTSPMessage& response, const std::string& address) const {
  for (const std::string& offer :
       {fmt::format(R"(Digest realm="{}", nonce="{}")", realm, nonce_for(address)),
        fmt::format(R"(Basic realm="{}")", realm)}) {
    gst_rtsp_message_add_header(&response, GST_RTSP_HDR_WWW_AUTHENTICATE, offer.c_str());
  }
}

bool RtspLogins::is_offered(const Login& login, GstRTSPMessage& request,
                            const std::string& address) const {
  char* header = nullptr;
  gst_rtsp_message_get_header(&request, GST_RTSP_HDR_AUTHORIZATION, &header, 0);
  if (header == nullptr) return false;
  if (login.is_offered_by(header)) return true;

  const Owned<GstRTSPAuthCredential*, gst_rtsp_auth_credentials_free> credentials(
      gst_rtsp_message_parse_auth_credentials(&request, GST_RTSP_HDR_AUTHORIZATION));
  const GstRTSPAuthCredential* offered = credentials ? *credentials : nullptr;
  if (offered == nullptr || offered->scheme != GST_RTSP_AUTH_DIGEST) return false;
  // Clients differ in the URI that they hash for a track, so theirs is taken as they name it.
  const GlibText expected(gst_rtsp_generate_digest_auth_response(
      nullptr, gst_rtsp_method_as_text(request.type_data.request.method), realm, login.user.c_str(),
      login.password.c_str(), parameter(*offered, "uri").c_str(), nonce_for(address).c_str()));
  return expected && equal_in_constant_time(expected.get(), parameter(*offered, "response"));
}

}  // namespace cutwater::output
