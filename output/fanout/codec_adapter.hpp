#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/log.hpp"
#include "media/packet.hpp"
#include "output/fanout/silence_filler.hpp"

namespace cutwater::ffmpeg {
class AacTranscoder;
}

namespace cutwater::output {

/// The codecs that a container or a protocol can carry. All carry AAC.
struct CodecSupport {
  std::string name;  ///< For messages.
  std::vector<CodecId> codecs;
};

/// Fits a stream to a container. Sound that it cannot carry is converted to AAC, and silence takes
/// the place of sound that is broken or missing. One thread at a time may call it.
class CodecAdapter {
 public:
  /// Nobody waits for the sound of a file that is converted, so its gaps may stay.
  enum class Gaps { filled, kept };

  explicit CodecAdapter(CodecSupport container, Gaps gaps = Gaps::filled);
  ~CodecAdapter();

  /// The packets to write for this one. Throws for video that the container cannot carry.
  std::vector<Packet> adapt(Packet packet);

 private:
  bool carries(CodecId codec) const;
  void follow(const std::shared_ptr<const StreamFormat>& audio);
  std::vector<Packet> adapt_audio(Packet packet);
  std::vector<Packet> convert(const Packet& packet);
  void warn(const std::exception& error);

  const CodecSupport container_;
  const Gaps gaps_;
  std::shared_ptr<const StreamFormat> input_;
  std::shared_ptr<const StreamFormat> output_;  ///< Null if the sound cannot be used.
  std::unique_ptr<ffmpeg::AacTranscoder> transcoder_;
  std::optional<SilenceFiller> filler_;  ///< For `output_`, if gaps are filled.
  log::Throttle warnings_{std::chrono::minutes(10)};
};

}  // namespace cutwater::output
