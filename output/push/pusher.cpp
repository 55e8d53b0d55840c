#include <atomic>

#include "media/ffmpeg/muxer.hpp"
#include "output/fanout/queued_sink.hpp"
#include "output/push/push.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// A second at 30 fps: a live stream would rather skip than fall behind.
constexpr std::size_t queued_frames = 30;
constexpr Duration server_timeout = 5s;
/// Servers take a few frames before they hang up on a wrong stream key. So a connection counts as
/// working only once it has lasted this long.
constexpr Duration stable_after = 5s;
constexpr Duration close_timeout = 300ms;

CodecSupport container_for(const std::string& scheme) {
  using enum CodecId;
  if (scheme == "rtsp") return {"RTSP", {h264, hevc, mjpeg, alaw, mulaw, opus}};
  if (scheme == "srt") return {"SRT", {h264, hevc, opus}};
  // FLV has codes for G.711, but few servers take them.
  return {"RTMP", {h264}};
}

class Pusher final : public BlockingWriter {
 public:
  Pusher(Url url, std::shared_ptr<OutputReporter> reporter)
      : url_(std::move(url)), reporter_(std::move(reporter)) {}

  bool write(const Packet& packet) override {
    // These protocols announce the format once, when they connect.
    if (muxer_ && packet.keyframe && !muxer_->accepts(packet)) close();
    try {
      deadline_ = Clock::now() + server_timeout;
      if (!muxer_) connect(packet);
      muxer_->write(packet);
      // The RTSP muxer returns success for a write that timed out.
      if (Clock::now() > deadline_) throw ffmpeg::Failure(AVERROR_EXIT, action());
    } catch (const ffmpeg::Failure& failure) {
      if (cancelled()) throw Error(explain("it was not done when the output stopped"));
      if (Clock::now() > deadline_) throw Error(explain("no answer for 5 s"));
      if (failure.status() == AVERROR_HTTP_UNAUTHORIZED) {
        throw LoginRefused(explain("the user name or password was refused"));
      }
      if (url_.scheme == "srt" && failure.status() == AVERROR(EIO)) {
        throw Error(explain("it does not answer, or refuses the streamid or passphrase"));
      }
      throw;
    }
    reporter_->sent(packet);
    return Clock::now() - connected_at_ >= stable_after;
  }

  /// Only the trailer closes an RTSP muxer's connection, so it is tried even after a failure.
  void close() override {
    if (!muxer_) return;
    deadline_ = Clock::now() + close_timeout;
    try {
      muxer_->finish();
    } catch (const ffmpeg::Failure& failure) {
      log::debug("{}", failure.what());
    }
    muxer_.reset();
    connected_ = false;
  }

  void abandon() override { close(); }

  bool is_connecting() const override { return !connected_; }

  void cancel() override {
    auto never = Clock::time_point::max();
    cancel_at_.compare_exchange_strong(never, Clock::now() + close_timeout);
  }

 private:
  void connect(const Packet& first) {
    muxer_.emplace(target(), first);
    connected_at_ = Clock::now();
    connected_ = true;
  }

  ffmpeg::Muxer::Target target() {
    Url url = url_;
    ffmpeg::Muxer::Target target{
        .action = action(), .options = {{"flush_packets", "1"}}, .interrupted = [this] {
          return cancelled() || Clock::now() > deadline_;
        }};
    if (url_.scheme == "rtsp") {
      target.container = "rtsp";
      target.options["rtsp_transport"] = "tcp";
    } else if (url_.scheme == "srt") {
      target.container = "mpegts";
      if (!url.password.empty()) target.options["passphrase"] = url.password;
      // FFmpeg 5 would send these with their percent-escapes.
      for (const char* key : {"streamid", "passphrase"}) {
        if (const auto value = url.take_parameter(key)) target.options[key] = *value;
      }
    } else {
      target.container = "flv";
      target.options.insert(
          {{"flvflags", "no_duration_filesize"}, {"tcp_nodelay", "1"}, {"tls_verify", "1"}});
    }
    target.url = with_login(url.location(), url.user, url.password);
    return target;
  }

  bool cancelled() const { return Clock::now() > cancel_at_.load(); }

  std::string action() const { return fmt::format("push to {}://{}", url_.scheme, url_.server()); }

  std::string explain(std::string_view cause) const {
    return fmt::format("cannot {}: {}", action(), cause);
  }

  const Url url_;
  const std::shared_ptr<OutputReporter> reporter_;
  Clock::time_point deadline_;
  Clock::time_point connected_at_;
  std::atomic<bool> connected_ = false;
  std::atomic<Clock::time_point> cancel_at_{Clock::time_point::max()};
  std::optional<ffmpeg::Muxer> muxer_;
};

}  // namespace

std::unique_ptr<Sink> Push::open(const SinkContext& context) const {
  return std::make_unique<QueuedSink>(std::make_unique<Pusher>(url, context.reporter),
                                      QueuedSink::Options{.queued_frames = queued_frames,
                                                          .container = container_for(url.scheme),
                                                          .shows_no_signal = true},
                                      context);
}

}  // namespace cutwater::output
