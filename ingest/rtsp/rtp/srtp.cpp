#include "ingest/rtsp/rtp/srtp.hpp"

#include <algorithm>
#include <array>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "ingest/rtsp/message.hpp"
#include "ingest/rtsp/rtp/sequencer.hpp"
#include "ingest/rtsp/sdp.hpp"
#include "media/ffmpeg/handles.hpp"

namespace cutwater::ingest {
namespace {

constexpr std::size_t key_size = 16;
constexpr std::size_t salt_size = 14;
constexpr std::size_t sha1_size = 20;

std::uint8_t* raw(char* bytes) { return reinterpret_cast<std::uint8_t*>(bytes); }

/// XORs `value`, most significant byte first, into the bytes of `iv` that end before `end`.
void mix_in(std::string& iv, std::size_t end, std::uint64_t value) {
  for (; value != 0 && end > 0; value >>= 8) iv[--end] ^= static_cast<char>(value);
}

}  // namespace

std::optional<SrtpDecrypter> SrtpDecrypter::from_sdp(std::string_view crypto) {
  if (crypto.empty()) return std::nullopt;
  take_until(crypto, " ");  // Its number.
  const std::string_view suite = take_until(crypto, " ");
  take_until(crypto, ":");  // `inline`.
  const std::vector<std::string> keys = decode_base64_list(take_until(crypto, "| ;"));
  const bool short_tag = suite == "AES_CM_128_HMAC_SHA1_32";
  if ((!short_tag && suite != "AES_CM_128_HMAC_SHA1_80") || keys.empty() ||
      keys[0].size() != key_size + salt_size) {
    throw Error("the camera encrypts its video with a cipher other than AES_CM_128_HMAC_SHA1");
  }
  return SrtpDecrypter(keys[0], short_tag ? 4 : 10);
}

SrtpDecrypter::SrtpDecrypter(std::string_view master_key_and_salt, std::size_t tag_size)
    : hmac_(ffmpeg::allocated(av_hmac_alloc(AV_HMAC_SHA1))), tag_size_(tag_size) {
  set_key(master_key_and_salt);
  const auto derive = [&](int label, std::size_t size) {
    std::string iv(master_key_and_salt.substr(key_size));
    mix_in(iv, 8, label);
    std::string key(size, '\0');
    apply_key_stream(std::move(iv), key.data(), size);
    return key;
  };
  authentication_key_ = derive(1, sha1_size);
  salt_ = derive(2, salt_size);
  set_key(derive(0, key_size));
}

void SrtpDecrypter::set_key(std::string_view key) {
  cipher_.reset(ffmpeg::allocated(av_aes_ctr_alloc()));
  ffmpeg::check(av_aes_ctr_init(cipher_.get(), reinterpret_cast<const std::uint8_t*>(key.data())),
                "decrypt the video");
}

void SrtpDecrypter::apply_key_stream(std::string iv, char* bytes, std::size_t size) {
  iv.resize(key_size);  // The last two bytes count the blocks.
  av_aes_ctr_set_full_iv(cipher_.get(), raw(iv.data()));
  av_aes_ctr_crypt(cipher_.get(), raw(bytes), raw(bytes), static_cast<int>(size));
}

std::string_view SrtpDecrypter::decrypt(std::string_view packet) {
  const std::size_t size = packet.size() - std::min(packet.size(), tag_size_);
  const auto header = RtpPacket::parse(packet.substr(0, size), {});
  if (!header) return {};
  const std::int64_t last = highest_index_.value_or(header->number);
  const std::int64_t index = last + static_cast<std::int16_t>(header->number - last);

  // The tag covers the packet, and how often its sequence number has wrapped.
  plain_.assign(packet, 0, size).append(4, '\0');
  AV_WB32(&plain_[size], static_cast<std::uint32_t>(index >> 16));
  std::array<char, sha1_size> tag{};
  av_hmac_calc(hmac_.get(), raw(plain_.data()), plain_.size(), raw(authentication_key_.data()),
               sha1_size, raw(tag.data()), tag.size());
  if (packet.substr(size) != std::string_view(tag.data(), tag_size_)) return {};
  highest_index_ = std::max(last, index);

  std::string iv = salt_;
  mix_in(iv, 8, header->ssrc);
  mix_in(iv, salt_size, index);
  const std::size_t start = header->payload.data() - packet.data();
  apply_key_stream(std::move(iv), &plain_[start], size - start);
  return std::string_view(plain_).substr(0, size);
}

}  // namespace cutwater::ingest
