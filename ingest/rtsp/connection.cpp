#include "ingest/live/connection.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <pthread.h>

#include "core/base/log.hpp"
#include "ingest/demux/demuxer.hpp"
#include "ingest/rtsp/rtp/receiver.hpp"
#include "ingest/rtsp/session.hpp"

namespace cutwater::ingest {
namespace {

constexpr int most_redirects = 5;
constexpr int tolerated_audio_failures = 2;

/// The login goes along, unless the new URL has its own. RtspClient keeps Basic from other hosts.
Url redirected(const Url& from, const std::string& location) {
  Url url = parse_rtsp_url(complete_url(location, from));
  if (from.scheme == "rtsps" && url.scheme != "rtsps") {
    throw Error("the camera redirects from rtsps to plain rtsp");
  }
  if (url.user.empty()) std::tie(url.user, url.password) = std::tie(from.user, from.password);
  return url;
}

/// Plays one URL into the queue, until something throws.
class RtspPlayback {
 public:
  RtspPlayback(const Url& url, const SourceSettings& settings, PacketQueue& queue,
               TransportHistory& history, const std::stop_token& stop)
      : encrypted_(url.scheme == "rtsps"),
        settings_(settings),
        queue_(queue),
        history_(history),
        stop_(stop),
        session_(url, settings, stop, [&queue] { queue.note_life(Clock::now()); }) {}

  [[noreturn]] void run() {
    const auto track = std::ranges::find_if(session_.tracks(), RtpReceiver::holds_video);
    if (track == session_.tracks().end()) {
      throw Error("the camera offers no H.264, H.265 or MJPEG video");
    }
    try {
      start(*track);
      if (track->encoding == "mp2t") demux_transport_stream();
      while (true) receive();
    } catch (const std::exception& error) {
      note_failure(error);
      throw;
    }
  }

 private:
  std::vector<Delivery> ways_to_try() const {
    if (encrypted_ || settings_.transport == Transport::tcp) return {Delivery::tcp};
    if (settings_.transport == Transport::udp) return {Delivery::udp};
    if (history_.plan % 2 == 1) return {Delivery::udp, Delivery::tcp, Delivery::multicast};
    return {Delivery::tcp, Delivery::udp, Delivery::multicast};
  }

  void start(const SdpTrack& track) {
    const auto on_rtp = [this](std::string_view bytes) {
      if (!video_ || !video_->push(bytes)) return false;
      if (!std::exchange(received_, true)) note_success();
      return true;
    };
    way_ = session_.set_up(track, ways_to_try(), on_rtp);
    const bool muxed = track.encoding == "mp2t";
    video_.emplace(track, way_ == Delivery::tcp, [this, muxed](Packet packet) {
      if (!muxed) return queue_.push(std::move(packet));
      if (transport_stream_.size() < largest_frame) transport_stream_ += packet.payload.bytes();
    });
    // A camera that fails whenever it is asked for its sound is played without.
    const int failures = std::exchange(history_.audio_failures, 0);
    const SdpTrack* audio = settings_.audio && !muxed ? find_audio(track) : nullptr;
    if (audio && failures < tolerated_audio_failures) {
      history_.audio_failures = failures + 1;
      set_up_audio(*audio);
    }
    if (history_.plan >= 2) set_up_the_rest(track, audio_ ? audio : nullptr);
    session_.play();
    history_.audio_failures = 0;
  }

  /// A track that is only for sending, unlike the video, is the way to the camera's loudspeaker.
  const SdpTrack* find_audio(const SdpTrack& video) const {
    const auto found = std::ranges::find_if(session_.tracks(), [&](const SdpTrack& track) {
      return audio_format_of(track) && (!track.send_only || video.send_only);
    });
    return found != session_.tracks().end() ? &*found : nullptr;
  }

  void set_up_audio(const SdpTrack& track) {
    try {
      audio_.emplace(track, way_ == Delivery::tcp, [this](Packet packet) {
        const auto own = audio_->sender_clock_offset();
        const auto video = video_->sender_clock_offset();
        if (own && video) packet.pts = packet.dts + *own - *video;
        queue_.push(std::move(packet));
      });
      session_.set_up(track, {way_},
                      [this](std::string_view bytes) { return audio_->push(bytes); });
      queue_.announce_audio(audio_format_of(track));
    } catch (const Error&) {
      audio_.reset();  // If the connection itself has failed, PLAY fails too.
    }
  }

  /// Their packets are thrown away.
  void set_up_the_rest(const SdpTrack& video, const SdpTrack* audio) {
    int done = -1;
    for (const SdpTrack& track : session_.tracks()) {
      if (std::exchange(done, track.section) == track.section || track.section == video.section ||
          (audio && track.section == audio->section))
        continue;
      try {
        session_.set_up(track, {way_}, [](std::string_view) { return true; });
      } catch (const Error& error) {
        log::debug("{}: a track is left out: {}", settings_.address.shown(), error.what());
      }
    }
  }

  /// A fallback is kept only once it has been needed twice, since a camera that is starting up
  /// fails in the same ways.
  void note_success() {
    const bool over_tcp = way_ == Delivery::tcp;
    if (std::exchange(history_.over_tcp, over_tcp) && !over_tcp &&
        settings_.transport == Transport::automatic) {
      log::info("{}: the video comes over UDP, since TCP did not work", settings_.address.shown());
    }
    history_.hung_up = false;
    history_.settled = history_.plan == 0 || std::exchange(history_.fallback_worked, true);
    if (!history_.settled) history_.plan = 0;
  }

  void note_failure(const std::exception& error) {
    const auto* refusal = dynamic_cast<const RtspRefusal*>(&error);
    const int status = refusal ? refusal->status : 0;
    const bool explained = status == 404 || status == 453 || status == 503 ||
                           dynamic_cast<const AccessDenied*>(&error) ||
                           dynamic_cast<const Redirect*>(&error);
    if (received_ || explained || history_.settled || history_.audio_failures > 0) return;
    history_.hung_up = dynamic_cast<const ConnectionClosed*>(&error) && !history_.hung_up;
    if (!history_.hung_up) history_.plan = (history_.plan + 1) % 4;
  }

  void receive() {
    session_.receive(
        std::min(video_->deadline(), audio_ ? audio_->deadline() : Clock::time_point::max()));
    video_->expire(Clock::now());
    if (audio_) audio_->expire(Clock::now());
  }

  [[noreturn]] void demux_transport_stream() {
    Demuxer demuxer(settings_, stop_, {.transport_stream = [this](std::span<char> buffer) {
                      while (transport_stream_.empty()) receive();
                      const std::size_t size = transport_stream_.copy(buffer.data(), buffer.size());
                      transport_stream_.erase(0, size);
                      return size;
                    }});
    queue_.announce_audio(demuxer.audio_format());
    while (std::optional<Packet> packet = demuxer.read()) queue_.push(std::move(*packet));
    throw ConnectionClosed();
  }

  const bool encrypted_;
  const SourceSettings& settings_;
  PacketQueue& queue_;
  TransportHistory& history_;
  const std::stop_token stop_;
  RtspSession session_;
  std::optional<RtpReceiver> video_;
  std::optional<RtpReceiver> audio_;
  std::string transport_stream_;  ///< What the demuxer has yet to read, if the track is MPEG-TS.
  Delivery way_ = Delivery::tcp;
  bool received_ = false;
};

void play(const SourceSettings& settings, PacketQueue& queue, TransportHistory& history,
          const std::stop_token& stop) {
  Url url = parse_rtsp_url(settings.address.location);
  url.user = settings.address.user;
  url.password = settings.address.password;
  for (int redirects = 0;; ++redirects) {
    try {
      RtspPlayback(url, settings, queue, history, stop).run();
    } catch (const Redirect& redirect) {
      if (redirects == most_redirects) throw;
      url = redirected(url, redirect.location);
    }
  }
}

class RtspConnection final : public SourceConnection {
 public:
  RtspConnection(const SourceSettings& settings, std::shared_ptr<PacketQueue> queue,
                 TransportHistory& history)
      : thread_([settings, queue = std::move(queue), &history](const std::stop_token& stop) {
          pthread_setname_np(pthread_self(), "rtsp-in");
          try {
            play(settings, *queue, history, stop);
          } catch (const std::exception&) {
            queue->close(std::current_exception());
          }
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<SourceConnection> connect_rtsp(const SourceSettings& settings,
                                               const std::shared_ptr<PacketQueue>& queue,
                                               TransportHistory& history) {
  return std::make_unique<RtspConnection>(settings, queue, history);
}

}  // namespace cutwater::ingest
