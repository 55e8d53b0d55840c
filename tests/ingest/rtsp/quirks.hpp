#pragma once

#include <map>

#include <gmock/gmock.h>

#include "core/settings/text.hpp"
#include "tests/ingest/known_clip.hpp"
#include "tests/support/scripted_camera.hpp"

namespace cutwater::test {

/// Small, but noisy enough that a frame takes several packets.
inline Footage small_footage(Codec codec = Codec::h264, Command options = {}) {
  return {.codec = codec,
          .size = {160, 128},
          .frames = 20,
          .source = "testsrc2=s=160x128,noise=c0s=10:c0f=t",
          .options = std::move(options)};
}

/// A script that replaces a text in every reply.
inline CameraScript replacing(const std::string& from, const std::string& to) {
  return {.edit_reply = [=](auto&, std::string& reply) { reply = replace_all(reply, from, to); }};
}

/// Gives a reply another status, and more header lines.
inline void set_status(std::string& reply, int status, const std::string& headers = "") {
  reply = "RTSP/1.0 " + std::to_string(status) + " No\r\n" + headers + "\r\n";
}

/// A scripted camera, and a source that plays it.
struct WatchedCamera {
  WatchedCamera(const KnownClip& content, const CameraScript& script,
                ingest::SourceSettings settings = {.stall_timeout = patience / 2},
                const std::string& query = "", Wants wants = {})
      : known(content),
        camera(known.clip, script),
        watcher(
            [&] {
              settings.address.kind = ingest::Address::Kind::rtsp;
              settings.address.location = camera.url() + query;
              return settings;
            }(),
            {}, wants) {}

  /// Waits for so many frames, and expects them to be exact, with no damage and no outage.
  void expect_flawless(std::size_t frames = 25) const {
    const Seen seen = watcher.wait_for(
        [&](const Seen& now) { return now.frames.size() >= frames || !now.downs.empty(); });
    ASSERT_THAT(seen.downs, testing::IsEmpty());
    EXPECT_FALSE(seen.dropped.contains(DropReason::damaged));
    EXPECT_TRUE(std::ranges::none_of(seen.frames, &Timing::damaged, &Frame::timing));
    known.expect_played(seen);
  }

  const KnownClip& known;
  ScriptedCamera camera;
  Watcher watcher;
};

using Quirks = std::map<std::string, CameraScript>;

/// Plays a camera with each quirk, side by side.
inline void expect_all_flawless(
    const KnownClip& known, const Quirks& quirks,
    const ingest::SourceSettings& settings = {.stall_timeout = patience / 2},
    std::size_t frames = 25) {
  std::map<std::string, WatchedCamera> cameras;
  for (const auto& [name, script] : quirks) cameras.try_emplace(name, known, script, settings);
  for (const auto& [name, camera] : cameras) {
    SCOPED_TRACE(name);
    EXPECT_NO_THROW(camera.expect_flawless(frames));
  }
}

}  // namespace cutwater::test
