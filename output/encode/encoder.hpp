#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "media/packet.hpp"
#include "output/encode/encoding.hpp"

namespace cutwater::output {

/// Turns pictures into packets. It opens with the first picture, and follows changes of size,
/// colour and rate. One thread at a time may call it.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// Where it wants its pictures. Those in host memory are always accepted.
  virtual Memory memory() const { return Memory::host; }
  /// A literal that names what encoded the last picture.
  virtual const char* name() const = 0;

  /// A live encoder returns each picture's packet at once.
  virtual std::vector<Packet> encode(const Picture& picture, const Timing& timing,
                                     bool keyframe) = 0;
  /// Frees what it can. The next packet is a keyframe.
  virtual void rest() = 0;
};

std::unique_ptr<Encoder> make_live_encoder(const Encoding& encoding,
                                           std::optional<int> cuda_device);

/// Whether a stream made for `format` can go on with frames like `next`. A measured frame rate
/// wanders, so only a clear change of it counts.
bool can_continue(const StreamFormat& format, const StreamFormat& next);

}  // namespace cutwater::output
