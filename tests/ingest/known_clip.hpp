#pragma once

#include <algorithm>

#include <gtest/gtest.h>

#include "tests/ingest/watcher.hpp"
#include "tests/support/clip.hpp"

namespace cutwater::test {

/// A clip, and its frames as ffmpeg decodes them.
struct KnownClip {
  explicit KnownClip(const Footage& footage = {})
      : KnownClip(write_footage(TempFolder() / (footage.codec == Codec::mjpeg ? "a.avi" : "a.ts"),
                                footage)) {}
  explicit KnownClip(const std::filesystem::path& file)
      : clip(Clip::load(file)), frames(reference_frames(file, clip->size)) {}

  bool has(const Frame& frame) const {
    return std::ranges::count(frames, bytes_of(frame.picture)) > 0;
  }

  /// Each frame is one of the clip's, and lies as far from the first as its time says.
  void expect_played(const Seen& seen) const {
    const auto first = std::ranges::find(frames, bytes_of(seen.frames[0].picture)) - frames.begin();
    for (const Frame& frame : seen.frames) {
      const Duration time = frame.timing.time - seen.frames[0].timing.time;
      const auto index = first + (time + clip->frame_interval / 2) / clip->frame_interval;
      ASSERT_TRUE(bytes_of(frame.picture) == frames[index % frames.size()]) << "frame " << index;
    }
  }

  std::shared_ptr<const Clip> clip;
  std::vector<std::string> frames;
};

}  // namespace cutwater::test
