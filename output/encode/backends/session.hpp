#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "output/encode/encoder.hpp"

/// The three ways to encode H.264: NVENC, our own encoder, and x264.
namespace cutwater::output {

/// A live stream puts delay and CPU time first, and a file puts quality first.
enum class H264Use { live, file };

/// All that a back end needs to open a session.
struct SessionSettings {
  Encoding encoding;
  H264Use use = H264Use::live;
  std::optional<int> cuda_device;
  OnPacketReady on_ready = [] {};
  StreamFormat format;  ///< Of the pictures, with an even size and no headers yet.

  /// What applies without `qp` or `bitrate`, on the scale of x264's CRF.
  int quality() const { return use == H264Use::live ? 23 : 18; }
  /// The most that a live stream may spend: its `bitrate`, or else a ceiling for its size and rate.
  std::optional<std::int64_t> max_bitrate(double bits_per_pixel = 0.1, double least = 2e6) const;
};

/// One back end's open encoder, for pictures of one format. Its members work as an Encoder's do.
/// The parameter sets are only in the packets' format. One thread at a time may call it.
class H264Session {
 public:
  virtual ~H264Session() = default;

  virtual const char* name() const = 0;
  /// The picture may lie in host memory or on the session's GPU.
  virtual std::vector<Packet> encode(const Picture& picture, Duration time, bool keyframe) = 0;
  virtual bool busy() const { return false; }
  virtual std::vector<Packet> collect() { return {}; }
  virtual std::vector<Packet> drain() = 0;
};

// Each throws an Error that names the cause if its back end does not open.

/// On the settings' GPU, or else on the first.
std::unique_ptr<H264Session> open_nvenc(const SessionSettings& settings);
/// On the settings' GPU, or else on the CPU.
std::unique_ptr<H264Session> open_builtin(const SessionSettings& settings);
std::unique_ptr<H264Session> open_x264(const SessionSettings& settings);

/// A copy in host memory of a picture on that GPU, or the picture itself if it is there already.
Picture on_host(const Picture& picture, std::optional<int> cuda_device);

}  // namespace cutwater::output
