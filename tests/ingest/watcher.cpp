#include "tests/ingest/watcher.hpp"

#include <csignal>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/base/error.hpp"

namespace cutwater::test {

Watcher::Watcher(ingest::SourceSettings settings, ingest::DecodeTarget destination, Wants wants)
    : wants_(wants) {
  std::signal(SIGPIPE, SIG_IGN);  // As the daemon does.
  source_.emplace(std::move(settings), std::move(destination), static_cast<SourceObserver&>(*this));
}

Watcher::~Watcher() {
  source_.reset();
  auto accounted = std::ssize(seen_.frames);
  for (const auto& [reason, count] : seen_.dropped) accounted += count;
  EXPECT_EQ(seen_.received, accounted);
  for (std::size_t i = 1; i < seen_.frames.size(); ++i) {
    EXPECT_GT(seen_.frames[i].timing.time, seen_.frames[i - 1].timing.time) << "frame " << i;
  }
}

Seen Watcher::seen() const {
  const std::lock_guard lock(mutex_);
  return seen_;
}

Seen Watcher::wait_for(const std::function<bool(const Seen&)>& condition) const {
  Seen now;
  if (wait_until([&] { return condition(now = seen()); })) return now;
  throw Error(fmt::format("waited in vain: {} received, {} delivered, {} failures, the last: {}",
                          now.received, now.frames.size(), now.downs.size(),
                          now.downs.empty() ? "" : now.downs.back()));
}

Seen Watcher::wait_for_more_frames(std::size_t count) const {
  const std::size_t wanted = seen().frames.size() + count;
  return wait_for([&](const Seen& now) { return now.frames.size() >= wanted; });
}

std::string Watcher::wait_for_down(std::size_t index) const {
  return wait_for([&](const Seen& now) { return now.downs.size() > index; }).downs[index];
}

void Watcher::before_each_frame(std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  before_frame_ = std::move(action);
}

void Watcher::set_wants(Wants wants) {
  const std::lock_guard lock(mutex_);
  wants_ = wants;
}

Wants Watcher::wants() const {
  const std::lock_guard lock(mutex_);
  return wants_;
}

void Watcher::on_packet(const Packet& packet) {
  const std::lock_guard lock(mutex_);
  std::vector<Packet>& track = packet.track == Track::video ? seen_.video : seen_.audio;
  EXPECT_TRUE(track.empty() ? packet.keyframe : packet.dts > track.back().dts);
  EXPECT_GE(packet.pts, packet.dts);
  EXPECT_TRUE(!seen_.audio_formats.empty() &&
              (packet.track == Track::video || packet.format == seen_.audio_formats.back()));
  track.push_back(packet);
}

void Watcher::on_audio_format(const std::shared_ptr<const StreamFormat>& format) {
  const std::lock_guard lock(mutex_);
  seen_.audio_formats.push_back(format);
}

void Watcher::on_received() {
  const std::lock_guard lock(mutex_);
  ++seen_.received;
}

void Watcher::on_frame(Frame frame) {
  std::unique_lock lock(mutex_);
  if (const auto action = before_frame_) {
    lock.unlock();
    action();
    lock.lock();
  }
  EXPECT_TRUE(!seen_.ups.empty() && seen_.ups.back().size == frame.picture.size());
  seen_.frames.push_back(std::move(frame));
}

void Watcher::on_dropped(DropReason reason) {
  const std::lock_guard lock(mutex_);
  ++seen_.dropped[reason];
}

void Watcher::on_decode_time(Duration) {
  const std::lock_guard lock(mutex_);
  ++seen_.decode_times;
}

void Watcher::on_up(const ingest::StreamInfo& stream) {
  const std::lock_guard lock(mutex_);
  seen_.ups.push_back(stream);
}

void Watcher::on_down(std::string_view error) {
  const std::lock_guard lock(mutex_);
  seen_.downs.emplace_back(error);
}

void Watcher::on_ended() {
  const std::lock_guard lock(mutex_);
  seen_.ended = true;
}

void Watcher::on_device_lost(std::string_view error) { ADD_FAILURE() << error; }

ingest::SourceSettings patient_settings(const std::string& source) {
  return {.address = ingest::Address::parse(source), .stall_timeout = patience / 2};
}

std::string bytes_of(const Picture& picture) {
  std::string bytes;
  for (const OwnedPlane* plane : {&picture.y, &picture.cb, &picture.cr}) {
    for (int y = 0; y < plane->height; ++y) {
      bytes.append(reinterpret_cast<const char*>(plane->row(y)), plane->width);
    }
  }
  return bytes;
}

std::vector<std::string> reference_frames(const std::filesystem::path& file, Size size,
                                          const Command& options) {
  Command command{"ffmpeg", "-v", "error", "-i", file, "-fps_mode", "passthrough"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"-f", "rawvideo", "-"});
  const std::string all = output_of(command);
  const std::size_t bytes = size.area() + 2 * chroma_size(size).area();
  std::vector<std::string> frames;
  for (std::size_t at = 0; at < all.size(); at += bytes) frames.push_back(all.substr(at, bytes));
  return frames;
}

}  // namespace cutwater::test
