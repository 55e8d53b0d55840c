#include "ingest/demux/file_checks.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "media/ffmpeg/handles.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::string_view_literals;

constexpr auto npos = std::string_view::npos;
constexpr std::size_t head_size = 4 << 10;
constexpr std::uintmax_t largest_motion_photo = 64 << 20;
constexpr int largest_ogg_page = 65'307;

std::string read_start(const std::filesystem::path& file, std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(std::ifstream(file).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

/// The major brand of the `ftyp` box that starts an MP4 or HEIF file.
std::string_view brand_of(std::string_view bytes) {
  const bool box =
      bytes.size() >= 12 && bytes.starts_with("\0\0\0"sv) && bytes.substr(4, 4) == "ftyp";
  return box ? bytes.substr(8, 4) : "";
}

bool is_heif(std::string_view head) {
  const std::string_view brand = brand_of(head);
  return brand.starts_with("hei") || brand.starts_with("hev") || brand == "mif1" || brand == "msf1";
}

/// A raw stream that starts with one of H.266's parameter sets, or with its delimiter.
bool is_raw_vvc(std::string_view head) {
  if (head.starts_with("\0\0\0\1"sv)) head.remove_prefix(1);
  if (head.size() < 5 || !head.starts_with("\0\0\1\0"sv) || (head[4] & 7) != 1) return false;
  const int type = AV_RB8(&head[4]) >> 3;
  return (type >= 12 && type <= 15) || type == 20;
}

Error no_decoder_for(std::string_view codec) {
  return Error(fmt::format("FFmpeg has no decoder for the video's codec ({})", codec));
}

std::string read_at(AVIOContext& io, std::int64_t position, int size) {
  std::string bytes(size, '\0');
  if (avio_seek(&io, std::max<std::int64_t>(position, 0), SEEK_SET) < 0) return {};
  bytes.resize(std::max(avio_read(&io, reinterpret_cast<unsigned char*>(bytes.data()), size), 0));
  return bytes;
}

bool lacks_trailer(AVIOContext& io, std::string_view format, std::int64_t read_up_to) {
  const std::int64_t size = avio_size(&io);
  if (format == "gif")
    return read_at(io, read_up_to, 1) != ";" && read_at(io, size - 2, 2) != "\0;"sv;
  if (format == "apng") return read_at(io, size - head_size, head_size).find("IEND") == npos;
  return format == "ogg" &&
         !ends_with_last_ogg_page(read_at(io, size - largest_ogg_page, largest_ogg_page));
}

/// The size that the file's own header or index implies, or 0.
std::int64_t declared_size(AVFormatContext& input, AVStream& video) {
  if (input.iformat->name == "avi"sv) {
    const std::string riff = read_at(*input.pb, 4, 4);
    // A recorder that writes to a pipe cannot go back to fill the size in.
    return riff.size() == 4 && riff != "\xff\xff\xff\xff" ? std::int64_t{8} + AV_RL32(riff.data())
                                                          : 0;
  }
  const AVIndexEntry* last =
      avformat_index_get_entry(&video, avformat_index_get_entries_count(&video) - 1);
  return last && std::string_view(input.iformat->name).starts_with("mov,") ? last->pos + last->size
                                                                           : 0;
}

}  // namespace

std::string check_file(const std::filesystem::path& file) {
  if (access(file.c_str(), R_OK) != 0) {
    throw Error(errno == ENOENT ? "no such file"
                                : "cannot read the file: " + ffmpeg::describe(AVERROR(errno)));
  }
  if (is_directory(file)) throw Error("a folder, not a file");
  if (!is_regular_file(file)) return {};
  if (file_size(file) == 0) throw Error("the file is empty");
  return read_start(file, head_size);
}

std::optional<std::int64_t> find_motion_photo_video(const std::filesystem::path& file,
                                                    std::string_view head) {
  if (!(head.starts_with("\xff\xd8") || is_heif(head)) || file_size(file) > largest_motion_photo) {
    return std::nullopt;
  }
  return find_embedded_mp4(read_start(file, file_size(file)));
}

std::optional<std::int64_t> find_embedded_mp4(std::string_view bytes) {
  const std::size_t index = bytes.rfind("moov");
  for (std::size_t at = bytes.find("ftyp", 8); at != npos; at = bytes.find("ftyp", at + 1)) {
    const std::string_view rest = bytes.substr(at - 4);
    if (!brand_of(rest).empty() && index != npos && index > at) return at - 4;
  }
  return std::nullopt;
}

void reject_known_format(std::string_view head) {
  if (is_heif(head)) {
    throw Error("a HEIC (HEIF) image, which the installed FFmpeg cannot read; convert it to JPEG");
  }
  if (is_raw_vvc(head)) throw no_decoder_for("VVC, H.266");
}

void check_decoder(const AVCodecParameters& video, std::string_view head) {
  // FFmpeg may mistake a raw stream that it does not know for another.
  if (is_raw_vvc(head) && video.codec_id != AV_CODEC_ID_VVC) reject_known_format(head);
  if (avcodec_find_decoder(video.codec_id)) return;
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> text{};
  const std::string_view tag = av_fourcc_make_string(text.data(), video.codec_tag);
  if (video.codec_id == AV_CODEC_ID_VVC || tag == "vvc1" || tag == "vvi1" ||
      head.find("V_MPEGI/ISO/VVC") != npos) {
    throw no_decoder_for("VVC, H.266");
  }
  if (video.codec_id != AV_CODEC_ID_NONE) throw no_decoder_for(avcodec_get_name(video.codec_id));
  throw no_decoder_for(video.codec_tag != 0 ? tag : "unknown");
}

bool ends_with_last_ogg_page(std::string_view bytes) {
  constexpr std::size_t flags_at = 5, segment_count_at = 26;
  const std::string_view page = bytes.substr(std::min(bytes.rfind("OggS"), bytes.size()));
  if (page.size() <= segment_count_at || !(page[flags_at] & 4)) return false;
  const std::size_t segments = AV_RB8(&page[segment_count_at]);
  std::size_t size = segment_count_at + 1 + segments;
  for (const char length : page.substr(segment_count_at + 1, segments)) size += AV_RB8(&length);
  return size <= page.size();
}

std::string find_truncation(AVFormatContext& input, AVStream& video, std::int64_t read_up_to) {
  if (!input.pb) return {};
  if (input.iformat->name == "yuv4mpegpipe"sv && avio_tell(input.pb) > read_up_to) {
    return "it ends in the middle of a frame";
  }
  const std::int64_t size = avio_size(input.pb);
  if (size <= 0 || !(input.pb->seekable & AVIO_SEEKABLE_NORMAL)) return {};
  if (declared_size(input, video) > size) return "it is shorter than its header says";
  return lacks_trailer(*input.pb, input.iformat->name, read_up_to) ? "its end is missing" : "";
}

}  // namespace cutwater::ingest
