#include "core/net/login.hpp"

#include <glib.h>

#include "core/base/glib.hpp"

namespace cutwater {
namespace {

std::string digest_of(std::string_view text) {
  return GlibText(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text.data(),
                                                static_cast<gssize>(text.size())))
      .get();
}

}  // namespace

// Digests have one length, so comparing them tells nothing of a password's.
bool equal_in_constant_time(std::string_view left, std::string_view right) {
  const std::string a = digest_of(left);
  const std::string b = digest_of(right);
  unsigned difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference |= static_cast<unsigned char>(a[i] ^ b[i]);
  return difference == 0;
}

bool Login::is_offered_by(const std::string& authorization) const {
  constexpr std::string_view scheme = "Basic ";
  if (g_ascii_strncasecmp(authorization.c_str(), scheme.data(), scheme.size()) != 0) return false;
  gsize size = 0;
  const GlibText offered(
      reinterpret_cast<char*>(g_base64_decode(authorization.c_str() + scheme.size(), &size)));
  return equal_in_constant_time({offered.get(), size}, user + ':' + password);
}

Clock::time_point LoginThrottle::answer_at(const std::string& address, bool right) {
  const auto now = Clock::now();
  const std::lock_guard lock(mutex_);
  std::erase_if(held_until_, [&](const auto& entry) { return entry.second <= now; });
  if (!right) held_until_[address] = now + delay;
  return held_until_.contains(address) ? now + delay : now;
}

}  // namespace cutwater
