#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

extern "C" {
#include <libavformat/avformat.h>
}

/// What libavformat does not find out about a file, or does not say.
namespace cutwater::ingest {

/// Throws an Error that names the cause if the file is missing, unreadable, a folder or empty.
/// Returns its first bytes, or none for a pipe.
std::string check_file(const std::filesystem::path& file);

/// Where the video of a phone's motion photo starts: an MP4 after a JPEG or HEIC image.
std::optional<std::int64_t> find_motion_photo_video(const std::filesystem::path& file,
                                                    std::string_view head);
std::optional<std::int64_t> find_embedded_mp4(std::string_view bytes);

/// Given the first bytes of an input that FFmpeg could not read, throws an Error that names its
/// format if that is a known one.
void reject_known_format(std::string_view head);
/// Throws an Error that names the codec if FFmpeg has no decoder for it.
void check_decoder(const AVCodecParameters& video, std::string_view head);

/// Call this after the last packet, which ended at byte `read_up_to`. It returns the sign that the
/// input was cut short, or an empty text. Many demuxers take a cut for the end.
std::string find_truncation(AVFormatContext& input, AVStream& video, std::int64_t read_up_to);
bool ends_with_last_ogg_page(std::string_view bytes);

}  // namespace cutwater::ingest
