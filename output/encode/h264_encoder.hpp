#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "output/encode/backends/session.hpp"

namespace cutwater::output {

/// Opens the sessions of the H.264 back ends. Tests put stand-ins in their places. Any thread may
/// call it.
class H264Backends {
 public:
  using Open = std::function<std::unique_ptr<H264Session>(const SessionSettings&)>;

  struct Openers {
    Open nvenc = open_nvenc;
    Open builtin = open_builtin;
    Open x264 = open_x264;
    /// How long NVENC is left alone after it has refused a size on a GPU.
    Duration nvenc_retry_delay = std::chrono::seconds(60);
    /// How long a live stream stays on x264 after its GPU has failed it.
    Duration gpu_retry_delay = std::chrono::seconds(30);
  };

  /// The real ones.
  static H264Backends& shared();

  explicit H264Backends(Openers openers) : openers_(std::move(openers)) {}

  /// A refusal is remembered for a while, since asking the driver is slow. It is never final: a
  /// card at its limit of streams takes another once one has closed.
  std::unique_ptr<H264Session> nvenc(const SessionSettings& settings);
  std::unique_ptr<H264Session> builtin(const SessionSettings& settings) const {
    return openers_.builtin(settings);
  }
  std::unique_ptr<H264Session> x264(const SessionSettings& settings) const {
    return openers_.x264(settings);
  }

  /// Forgets the refusals of that GPU, which now has room for a stream.
  void on_nvenc_closed(int device);
  Duration gpu_retry_delay() const { return openers_.gpu_retry_delay; }
  /// Whether NVENC has ever opened in this process.
  bool nvenc_has_worked() const;

 private:
  struct Refusal {
    int device;
    Size size;
    std::string message;
    Clock::time_point until;
  };

  const Openers openers_;
  mutable std::mutex mutex_;
  std::vector<Refusal> refusals_;
  bool nvenc_has_worked_ = false;
};

/// An encoder that drops the last row or column of an odd size. `settings.format` is ignored.
///
/// On a GPU, `automatic` takes the first that opens of NVENC, the builtin encoder and x264, but for
/// a file it leaves the builtin encoder out. On a CPU it takes x264. No other choice falls back.
std::unique_ptr<Encoder> make_h264_encoder(SessionSettings settings,
                                           H264Backends& backends = H264Backends::shared());

}  // namespace cutwater::output
