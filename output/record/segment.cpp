#include "output/record/segment.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace cutwater::output {
namespace {

ffmpeg::Muxer::Target fragmented_mp4(const Packet& first, bool is_unredacted) {
  // Players seek to fragments that start with a keyframe, as all of MJPEG's do anyway.
  const std::string at_keyframes = first.format->codec != CodecId::mjpeg ? "+frag_keyframe" : "";
  const std::string in_step = first.audio_format ? "+frag_discont" : "";
  ffmpeg::OptionMap metadata;
  if (is_unredacted) metadata["comment"] = unredacted_comment;
  return {.container = "mp4",
          .action = "make an MP4 fragment",
          .options = {{"movflags", "empty_moov+default_base_moof" + at_keyframes + in_step},
                      {"frag_duration", "400000"}},  // Microseconds: the most that a crash loses.
          .metadata = metadata};
}

}  // namespace

Segment::Segment(Archive& archive, const Packet& first, bool is_unredacted)
    : archive_(archive),
      start_(first.dts),
      wall_(first.wall),
      muxer_(fragmented_mp4(first, is_unredacted), first),
      header_(muxer_.take_bytes()) {}

bool Segment::write(const Packet& packet) {
  muxer_.write(packet);
  return store_fragments();
}

void Segment::finish() {
  muxer_.finish();
  store_fragments();
}

bool Segment::store_fragments() {
  std::string bytes = muxer_.take_bytes();
  if (bytes.empty()) return false;
  if (!entry_) {
    entry_ = archive_.create(wall_);
    bytes.insert(0, header_);
  } else if (entry_->file.deleted()) {
    throw Error(fmt::format("{} was deleted while it was being written", path().string()));
  }
  try {
    entry_->file.append(bytes);
  } catch (const Error&) {
    if (size_ == 0) unlink(path().c_str());
    throw;
  }
  size_ += static_cast<std::int64_t>(bytes.size());
  return true;
}

}  // namespace cutwater::output
