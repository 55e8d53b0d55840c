#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

extern "C" {
#include <libavutil/aes_ctr.h>
#include <libavutil/hmac.h>
}

#include "core/base/owned.hpp"

namespace cutwater::ingest {

/// Decrypts SRTP (RFC 3711) whose key stands in the session description (RFC 4568).
class SrtpDecrypter {
 public:
  /// None if `crypto`, the value of `a=crypto`, is empty. Throws if its cipher is unknown.
  static std::optional<SrtpDecrypter> from_sdp(std::string_view crypto);

  /// The plain RTP packet, valid until the next call. Empty if the packet is not authentic.
  std::string_view decrypt(std::string_view packet);

 private:
  SrtpDecrypter(std::string_view master_key_and_salt, std::size_t tag_size);

  void set_key(std::string_view key);
  void apply_key_stream(std::string iv, char* bytes, std::size_t size);

  Owned<AVAESCTR, av_aes_ctr_free> cipher_;
  Owned<AVHMAC, av_hmac_free> hmac_;
  std::size_t tag_size_;
  std::string authentication_key_;
  std::string salt_;
  std::optional<std::int64_t> highest_index_;  ///< The sequence number, without its wrap.
  std::string plain_;
};

}  // namespace cutwater::ingest
