#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "output/camera_outputs.hpp"
#include "tests/support/player.hpp"

/// What the outputs' tests share: pictures, and a camera to feed them.
namespace cutwater::test {

inline constexpr Size small{160, 120};
inline constexpr int fps = 25;
inline constexpr Duration frame_interval = std::chrono::milliseconds(1000 / fps);

Picture flat_picture(Size size, int y, int cb = neutral_chroma, int cr = neutral_chroma);
/// It hardly compresses.
Picture noise_picture(Size size, unsigned seed);

/// A result with this picture in both views, as frame `index` of a stream.
Result result_of(const Picture& picture, int index);

/// A camera named `lobby` with these stages, and the zones `door` and `yard`.
output::CameraOutline lobby_with(const std::string& stages = "[graphcut]");

/// The message of the UsageError that `action` throws, or nothing.
std::string refusal_of(const std::function<void()>& action);

/// Counts what outputs report. Any thread may call it.
class Tally final : public output::OutputObserver {
 public:
  void on_output_latency(std::string_view, Duration) override { ++sent; }
  void on_encode_time(Duration) override { ++encoded; }
  void on_output_dropped(std::string_view) override { ++dropped; }
  void on_output_error(std::string_view, std::string_view message) override {
    const std::lock_guard lock(mutex_);
    last_error_ = message;
  }

  std::string last_error() const {
    const std::lock_guard lock(mutex_);
    return last_error_;
  }

  std::atomic<int> sent = 0;
  std::atomic<int> encoded = 0;
  std::atomic<int> dropped = 0;

 private:
  mutable std::mutex mutex_;
  std::string last_error_;
};

/// A camera named `lobby`, with the outputs that `yaml` lists.
class OutputRig {
 public:
  using Scene = std::function<Picture(int index)>;

  explicit OutputRig(const std::string& yaml, output::RtspServer* server = nullptr,
                     std::optional<int> cuda_device = {});

  /// Sends frames as fast as they are encoded.
  void send(int count, const Scene& scene = numbered);
  /// Sends frames in real time, until `go_down` or the next `play`.
  void play(const Scene& scene = numbered);
  void go_down();
  /// Destroys the outputs.
  void close();

  bool wants(View view = View::picture) const { return outputs->wanted()(view, Memory::host); }
  output::OutputStatus status(std::size_t index = 0) const { return outputs->status().at(index); }

  static Picture numbered(int index) { return flat_picture(small, level_of(index)); }

  Tally tally;
  std::optional<output::CameraOutputs> outputs;

 private:
  int index_ = 0;
  std::jthread player_;
};

struct TestCertificate {
  std::filesystem::path file;
  std::filesystem::path key;
};

/// Self-signed, for 127.0.0.1.
TestCertificate make_certificate(const TempFolder& folder, const std::string& name = "server");

}  // namespace cutwater::test
