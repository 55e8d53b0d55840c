#include "output/fanout/codec_adapter.hpp"

#include <algorithm>

#include "media/ffmpeg/aac_transcoder.hpp"

namespace cutwater::output {

CodecAdapter::CodecAdapter(CodecSupport container, Gaps gaps)
    : container_(std::move(container)), gaps_(gaps) {}

CodecAdapter::~CodecAdapter() = default;

std::vector<Packet> CodecAdapter::adapt(Packet packet) {
  if (packet.track == Track::audio) return adapt_audio(std::move(packet));
  if (!carries(packet.format->codec)) {
    throw Error(fmt::format("{} cannot carry the camera's {} video; remove `view: source`",
                            container_.name, packet.format->codec_name()));
  }
  if (!packet.audio_format) return {std::move(packet)};
  follow(packet.audio_format);
  packet.audio_format = output_;
  std::vector packets{packet};
  if (filler_) filler_->after_picture(packet.dts, packets);
  return packets;
}

bool CodecAdapter::carries(CodecId codec) const {
  return codec == CodecId::aac || std::ranges::count(container_.codecs, codec) > 0;
}

void CodecAdapter::follow(const std::shared_ptr<const StreamFormat>& audio) {
  if (input_ && (audio == input_ || *audio == *input_)) return;
  input_ = audio;
  output_ = nullptr;
  transcoder_.reset();
  filler_.reset();
  const bool fills = gaps_ == Gaps::filled;
  try {
    if (!carries(audio->codec) || (fills && !silent_packet(audio)))
      transcoder_ = std::make_unique<ffmpeg::AacTranscoder>(*audio);
    output_ = transcoder_ ? transcoder_->format() : audio;
    if (auto silence = fills ? silent_packet(output_) : std::nullopt)
      filler_.emplace(std::move(*silence));
  } catch (const Error& error) {
    warn(error);
  }
}

std::vector<Packet> CodecAdapter::adapt_audio(Packet packet) {
  follow(packet.format);
  if (!output_) return {};
  std::vector<Packet> sounds = transcoder_ ? convert(packet) : std::vector{std::move(packet)};
  if (!filler_) return sounds;
  std::vector<Packet> track;
  for (Packet& sound : sounds) filler_->add_sound(std::move(sound), track);
  return track;
}

std::vector<Packet> CodecAdapter::convert(const Packet& packet) {
  try {
    std::vector<Packet> converted = transcoder_->convert(packet);
    for (Packet& each : converted) each.keyframe = false;
    return converted;
  } catch (const Error& error) {
    warn(error);
    return {};
  }
}

void CodecAdapter::warn(const std::exception& error) {
  warnings_.write(log::Level::warning,
                  fmt::format("some sound is left out of {}: {}", container_.name, error.what()));
}

}  // namespace cutwater::output
