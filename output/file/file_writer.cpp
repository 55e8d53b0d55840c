#include "output/file/file_writer.hpp"

#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/text.hpp"
#include "output/file/writers.hpp"

namespace cutwater::output {
namespace {

enum class Format { null, mp4, mkv, y4m, png, jpeg };

Format format_of(const std::string& path) {
  if (path == "null") return Format::null;
  if (path == "-") return Format::y4m;
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  const std::map<std::string, Format> formats{{".mp4", Format::mp4},  {".mkv", Format::mkv},
                                              {".y4m", Format::y4m},  {".png", Format::png},
                                              {".jpg", Format::jpeg}, {".jpeg", Format::jpeg}};
  if (const auto format = formats.find(extension); format != formats.end()) return format->second;
  throw UsageError(fmt::format(
      "the output {} must end in .mp4, .mkv, .y4m, .png or .jpg, or be - or null", path));
}

class NullWriter final : public FileWriter {
 public:
  Wanted wanted() const override { return {}; }
  void write(const Result&) override {}
  void finish(bool /*partial*/) override {}
};

}  // namespace

void check_file_target(const std::string& path) {
  if (!is_image_target(path) && path.find(frame_placeholder) != std::string::npos) {
    throw UsageError(
        fmt::format("the output {} is a video, and {} is for images", path, frame_placeholder));
  }
}

bool is_image_target(const std::string& path) {
  const Format format = format_of(path);
  return format == Format::png || format == Format::jpeg;
}

bool is_h264_target(const std::string& path) {
  const Format format = format_of(path);
  return format == Format::mp4 || format == Format::mkv;
}

std::optional<std::string> finished_file(const std::string& path) {
  if (path == "null" || path == "-") return std::nullopt;
  return frame_path(path, 1);
}

std::string partial_name(const std::string& path) {
  std::filesystem::path name(path);
  return name.replace_extension(".partial" + name.extension().string());
}

void PictureWriter::publish(AtomicFile& draft, bool partial) const {
  if (partial) {
    draft.retarget(partial_name(draft.target()));
    target_.check_name(draft.target());
  }
  draft.publish();
}

std::unique_ptr<FileWriter> FileWriter::open(const FileTarget& target) {
  check_file_target(target.path);
  switch (format_of(target.path)) {
    case Format::mp4:
      return open_h264_writer(target, "mp4");
    case Format::mkv:
      return open_h264_writer(target, "matroska");
    case Format::y4m:
      return open_y4m_writer(target);
    case Format::png:
      return open_image_writer(target, ImageFormat::png);
    case Format::jpeg:
      return open_image_writer(target, ImageFormat::jpeg);
    case Format::null:
      break;
  }
  return std::make_unique<NullWriter>();
}

}  // namespace cutwater::output
