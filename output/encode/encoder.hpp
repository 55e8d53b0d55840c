#pragma once

#include <functional>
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

  /// Returns the packets that are ready. A live encoder has the picture's packet among them, unless
  /// it is `busy` afterwards.
  virtual std::vector<Packet> encode(const Picture& picture, const Timing& timing,
                                     bool keyframe) = 0;
  /// Whether it is working on a picture in the background.
  virtual bool busy() const { return false; }
  /// The packets that it has finished in the background. Throws if it failed there.
  virtual std::vector<Packet> collect() { return {}; }
  /// Ends the stream, and waits for all packets that are still to come.
  virtual std::vector<Packet> drain() { return {}; }
  /// Frees what it can. The next picture opens it again, and becomes a keyframe.
  virtual void close() = 0;
};

/// Called on another thread when an encoder has something to `collect`. It must not wait.
using OnPacketReady = std::function<void()>;

std::unique_ptr<Encoder> make_live_encoder(
    const Encoding& encoding, std::optional<int> cuda_device, OnPacketReady on_ready = [] {});

/// A JPEG for each frame, on that GPU if nvJPEG is there. A bitrate is met by varying the quality.
std::unique_ptr<Encoder> make_mjpeg_encoder(const Encoding& encoding,
                                            std::optional<int> cuda_device);

/// Lays pictures out as GStreamer's I420. Raw frames carry no size, so all are made like the first.
std::unique_ptr<Encoder> make_raw_encoder();

/// Whether a stream made for `format` can go on with frames like `next`. A measured frame rate
/// wanders, so only a clear change of it counts.
bool can_continue(const StreamFormat& format, const StreamFormat& next);

}  // namespace cutwater::output
