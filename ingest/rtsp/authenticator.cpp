#include "ingest/rtsp/authenticator.hpp"

#include <array>
#include <random>
#include <vector>

#include <fmt/ranges.h>

extern "C" {
#include <libavutil/base64.h>
#include <libavutil/hash.h>
}

#include "core/settings/text.hpp"
#include "media/ffmpeg/handles.hpp"

namespace cutwater::ingest {
namespace {

using Challenge = Authenticator::Challenge;

/// Removes a quoted or a bare value from the start of `text`.
std::string take_value(std::string_view& text) {
  text = trim(text);
  if (!text.starts_with('"')) return std::string(take_until(text, ", "));
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return value;
}

/// One header may hold several challenges. Each starts at a word that has no `=` after it.
std::vector<Challenge> parse_challenges(std::string_view text) {
  std::vector<Challenge> challenges;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t,;"), text.size()));
    if (text.empty()) return challenges;
    const std::string word = lower_case(text.substr(0, text.find_first_of(" \t,=")));
    text = trim(text.substr(word.size()));
    if (!text.starts_with('=')) {
      challenges.push_back({.scheme = word});
      continue;
    }
    text.remove_prefix(1);
    std::string value = take_value(text);
    if (!challenges.empty()) challenges.back().parameters[word] = std::move(value);
  }
}

/// FFmpeg's name for the hash of a Digest challenge, or null if it is unknown.
const char* hash_of(const Challenge& challenge) {
  const std::string name = replace_all(lower_case(challenge.get("algorithm")), "-sess", "");
  if (name.empty() || name == "md5") return "MD5";
  if (name == "sha-256" || name == "sha256") return "SHA256";
  return name == "sha-512-256" ? "SHA512/256" : nullptr;
}

/// The last Digest challenge that can be answered, since some cameras remember only their last
/// nonce. Basic, which sends the password itself, is used only if there is no such challenge.
std::optional<Challenge> best_challenge(const RtspMessage& reply) {
  std::optional<Challenge> best;
  for (const auto& [name, value] : reply.headers) {
    if (name != "www-authenticate") continue;
    for (Challenge& challenge : parse_challenges(value)) {
      if (challenge.scheme == "digest" ? hash_of(challenge) != nullptr
                                       : challenge.scheme == "basic" && !best) {
        best = std::move(challenge);
      }
    }
  }
  return best;
}

/// `auth`, `auth-int` if only that is offered, or empty for the Digest of RFC 2069.
std::string choose_qop(std::string_view offered) {
  std::string chosen;
  while (!offered.empty() && chosen != "auth") {
    const std::string qop = lower_case(take_until(offered, ", "));
    if (qop == "auth" || qop == "auth-int") chosen = qop;
  }
  return chosen;
}

const std::uint8_t* bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

std::string hex_hash(const char* name, std::initializer_list<std::string_view> parts) {
  AVHashContext* context = nullptr;
  ffmpeg::check(av_hash_alloc(&context, name), "compute a login");
  const Owned<AVHashContext, av_hash_freep> owner(context);
  const std::string text = fmt::to_string(fmt::join(parts, ":"));
  std::array<std::uint8_t, 2 * AV_HASH_MAX_SIZE + 1> hex{};
  av_hash_init(context);
  av_hash_update(context, bytes(text), text.size());
  av_hash_final_hex(context, hex.data(), hex.size());
  return reinterpret_cast<const char*>(hex.data());
}

std::string base64(std::string_view text) {
  std::vector<char> encoded(AV_BASE64_SIZE(text.size()));
  return av_base64_encode(encoded.data(), std::ssize(encoded), bytes(text), std::ssize(text));
}

std::string field(std::string_view name, std::string_view value) {
  const std::string escaped = replace_all(std::string(value), "\\", "\\\\");
  return fmt::format("{}=\"{}\"", name, replace_all(escaped, "\"", "\\\""));
}

}  // namespace

std::string Challenge::get(const std::string& name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

bool Authenticator::take_challenge(const RtspMessage& reply) {
  const bool answered_before = !challenge_.scheme.empty();
  std::optional<Challenge> challenge = best_challenge(reply);
  if (user_.empty() || (answered_before && !challenge)) return false;
  if (!challenge) throw Error("the camera wants a kind of login other than Basic or Digest");
  if (challenge->scheme == "basic" && !basic_allowed_) {
    throw Error(
        "the camera redirects to another host, which wants the password in the clear; if you trust "
        "that host, use its URL");
  }
  // A nonce can expire. Not every camera says so, but a password that has worked is still right.
  const bool stale = lower_case(challenge->get("stale")) == "true" && !renewed_;
  const bool expired = accepted_ && challenge->parameters != challenge_.parameters;
  if (answered_before && !stale && !expired) return false;
  challenge_ = std::move(*challenge);
  nonce_uses_ = 0;
  accepted_ = false;
  renewed_ = answered_before;
  return true;
}

void Authenticator::note_accepted(const RtspMessage& reply) {
  accepted_ = !challenge_.scheme.empty();
  renewed_ = false;
  const std::string info = fmt::format("info, {}", reply.header("authentication-info"));
  if (std::string nonce = parse_challenges(info).front().get("nextnonce"); !nonce.empty()) {
    challenge_.parameters["nonce"] = std::move(nonce);
    nonce_uses_ = 0;
  }
}

std::string Authenticator::header_for(std::string_view method, std::string_view uri) {
  if (challenge_.scheme.empty()) return {};
  return fmt::format("Authorization: {}\r\n", challenge_.scheme == "basic"
                                                  ? "Basic " + base64(user_ + ':' + password_)
                                                  : "Digest " + digest_for(method, uri));
}

std::string Authenticator::digest_for(std::string_view method, std::string_view uri) {
  const char* hash = hash_of(challenge_);
  const std::string realm = challenge_.get("realm");
  const std::string nonce = challenge_.get("nonce");
  const std::string qop = choose_qop(challenge_.get("qop"));
  const bool per_session = lower_case(challenge_.get("algorithm")).ends_with("-sess");
  const std::string count = fmt::format("{:08x}", ++nonce_uses_);
  std::random_device random;
  const std::string cnonce = fmt::format("{:08x}{:08x}", random(), random());

  std::string secret = hex_hash(hash, {user_, realm, password_});
  if (per_session) secret = hex_hash(hash, {secret, nonce, cnonce});
  const std::string request = qop == "auth-int" ? hex_hash(hash, {method, uri, hex_hash(hash, {})})
                                                : hex_hash(hash, {method, uri});
  const std::string response = qop.empty()
                                   ? hex_hash(hash, {secret, nonce, request})
                                   : hex_hash(hash, {secret, nonce, count, cnonce, qop, request});

  // Cameras are tested against FFmpeg, which quotes even the values that the RFC leaves bare.
  std::vector fields{field("username", user_), field("realm", realm), field("nonce", nonce),
                     field("uri", uri), field("response", response)};
  for (const char* echoed : {"algorithm", "opaque"}) {
    if (challenge_.parameters.contains(echoed)) {
      fields.push_back(field(echoed, challenge_.get(echoed)));
    }
  }
  if (!qop.empty()) fields.push_back(field("qop", qop));
  if (!qop.empty() || per_session) fields.push_back(field("cnonce", cnonce));
  if (!qop.empty()) fields.push_back("nc=" + count);
  return fmt::to_string(fmt::join(fields, ", "));
}

}  // namespace cutwater::ingest
