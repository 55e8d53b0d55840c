#include "output/rtsp/logins.hpp"

#include <random>

#include <fmt/core.h>

#include "media/gstreamer/handles.hpp"
#include "output/rtsp/mounts.hpp"

namespace cutwater::output {
namespace {

constexpr const char* realm = "cutwater";
constexpr std::size_t max_unanswered = 1024;

std::string parameter(const GstRTSPAuthCredential& credential, const char* name) {
  for (GstRTSPAuthParam** each = credential.params; each != nullptr && *each != nullptr; ++each) {
    const bool found = g_ascii_strcasecmp((*each)->name, name) == 0;
    if (found && (*each)->value != nullptr) return (*each)->value;
  }
  return {};
}

std::string random_nonce() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace

void RtspLogins::challenge(GstRTSPMessage& response, Answer answer, std::string& nonce) {
  if (nonce.empty()) {
    nonce = unanswered_.emplace_back(random_nonce());
    if (unanswered_.size() > max_unanswered) unanswered_.pop_front();
  }
  const char* stale = answer == Answer::stale ? ", stale=TRUE" : "";
  for (const std::string& offer :
       {fmt::format(R"(Digest realm="{}", nonce="{}"{})", realm, nonce, stale),
        fmt::format(R"(Basic realm="{}")", realm)}) {
    gst_rtsp_message_add_header(&response, GST_RTSP_HDR_WWW_AUTHENTICATE, offer.c_str());
  }
}

RtspLogins::Answer RtspLogins::check(const Login& login, GstRTSPMessage& request,
                                     const std::string& path, std::string& nonce) {
  char* header = nullptr;
  gst_rtsp_message_get_header(&request, GST_RTSP_HDR_AUTHORIZATION, &header, 0);
  if (header == nullptr) return Answer::wrong;
  if (login.is_offered_by(header)) return Answer::right;

  const Owned<GstRTSPAuthCredential*, gst_rtsp_auth_credentials_free> credentials(
      gst_rtsp_message_parse_auth_credentials(&request, GST_RTSP_HDR_AUTHORIZATION));
  const GstRTSPAuthCredential* offered = credentials ? *credentials : nullptr;
  if (offered == nullptr || offered->scheme != GST_RTSP_AUTH_DIGEST) return Answer::wrong;
  // For a track, some clients hash its own URL and others the stream's.
  const std::string uri = parameter(*offered, "uri");
  if (!path.empty() && stream_path_of(uri) != path) return Answer::wrong;
  const std::string used = parameter(*offered, "nonce");
  const GlibText expected(gst_rtsp_generate_digest_auth_response(
      nullptr, gst_rtsp_method_as_text(request.type_data.request.method), realm, login.user.c_str(),
      login.password.c_str(), uri.c_str(), used.c_str()));
  if (!expected || !equal_in_constant_time(expected.get(), parameter(*offered, "response")))
    return Answer::wrong;

  if (std::erase(unanswered_, used) > 0) nonce = used;
  return !nonce.empty() && used == nonce ? Answer::right : Answer::stale;
}

}  // namespace cutwater::output
