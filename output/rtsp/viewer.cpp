#include "output/rtsp/viewer.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace cutwater::output {
namespace {

/// A second of video at 30 fps, or of sound in its shortest packets.
constexpr unsigned video_backlog = 30;
constexpr unsigned audio_backlog = 100;
/// As long as gst-rtsp-server waits for a first frame.
constexpr std::chrono::seconds longest_wait{20};

const char* payloader_for(CodecId codec) {
  // A camera may send its parameter sets only once, so they are repeated with each keyframe.
  static const std::map<CodecId, const char*> payloaders{
      {CodecId::h264, "rtph264pay pt=96 config-interval=-1"},
      {CodecId::hevc, "rtph265pay pt=96 config-interval=-1"},
      {CodecId::mjpeg, "rtpjpegpay"},
      {CodecId::aac, "rtpmp4gpay pt=97"},
      {CodecId::opus, "rtpopuspay pt=97"},
      {CodecId::alaw, "rtppcmapay"},
      {CodecId::mulaw, "rtppcmupay"}};
  return payloaders.at(codec);
}

}  // namespace

std::string Tracks::pipeline() const {
  const std::string sound =
      audio ? fmt::format("appsrc name=audio ! {} name=pay1", payloader_for(audio->codec)) : "";
  return fmt::format("( appsrc name=video ! {} name=pay0 {} )", payloader_for(video), sound);
}

Viewer::Viewer(GstElement* pipeline, const Tracks& tracks, std::weak_ptr<ClientSocket> connection)
    : tracks_(tracks),
      connection_(std::move(connection)),
      video_(pipeline, "video", video_backlog) {
  if (tracks.audio) audio_.emplace(pipeline, "audio", audio_backlog);
}

Viewer::Outcome Viewer::push(const Packet& packet) {
  if (packet.track == Track::video) {
    if (packet.format->codec == tracks_.video) return video_.push(packet);
    disconnect();  // A session cannot change its codec, so the client has to start another.
  } else if (audio_ && has_started() && packet.dts >= *video_.start() && packet.dts > last_sound_ &&
             *packet.format == *tracks_.audio) {
    last_sound_ = packet.dts;
    audio_->push(packet, video_.start());
  }
  return Outcome::not_started;
}

void Viewer::catch_up(std::span<const Packet> since_keyframe) {
  // The pipeline holds all of these until the client asks to play.
  video_.widen_backlog(since_keyframe.size());
  if (audio_) audio_->widen_backlog(since_keyframe.size());
  for (const Packet& packet : since_keyframe) push(packet);
}

void Viewer::disconnect() {
  // Only an error ends the wait for a first frame. At any later time it would race with the
  // teardown, which gst-rtsp-server then does twice.
  if (!has_started() || (audio_ && !audio_->start())) video_.fail();
  if (const auto open = connection_.lock()) open->hang_up();
}

std::optional<Tracks> ViewerList::await_tracks() {
  if (fixed_) return fixed_;
  std::unique_lock lock(mutex_);
  if (waiters_++ == 0) tracks_.reset();
  announced_.wait_for(lock, longest_wait, [&] { return tracks_ || closed_; });
  --waiters_;
  return closed_ ? std::nullopt : tracks_;
}

void ViewerList::announce(const Tracks& tracks) {
  const std::lock_guard lock(mutex_);
  tracks_ = tracks;
  announced_.notify_all();
}

bool ViewerList::has_waiters() const {
  const std::lock_guard lock(mutex_);
  return waiters_ > 0;
}

void ViewerList::add(const std::shared_ptr<Viewer>& viewer) {
  const std::lock_guard lock(mutex_);
  if (closed_) viewer->disconnect();
  std::erase_if(viewers_, [](const auto& known) { return known.expired(); });
  viewers_.push_back(viewer);
}

std::vector<std::shared_ptr<Viewer>> ViewerList::viewers() const {
  std::vector<std::shared_ptr<Viewer>> present;
  const std::lock_guard lock(mutex_);
  for (const auto& known : viewers_) {
    if (auto viewer = known.lock()) present.push_back(std::move(viewer));
  }
  return present;
}

int ViewerList::size() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(
      std::ranges::count_if(viewers_, [](const auto& known) { return !known.expired(); }));
}

void ViewerList::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    announced_.notify_all();
  }
  for (const auto& viewer : viewers()) viewer->disconnect();
}

}  // namespace cutwater::output
