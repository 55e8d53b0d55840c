#include "output/kind.hpp"

#include <algorithm>

namespace cutwater::output {
namespace {

Encoding read_view(const Setting& setting, bool has_mask) {
  const auto value = setting.find("view");
  if (!value) return {};
  const auto encoding = value->choice<Encoding>(
      {{"picture", {}}, {"mask", {.view = View::mask}}, {"source", {.source = true}}});
  if (encoding.view == View::mask && !has_mask)
    value->fail("there is no mask without a graphcut stage");
  return encoding;
}

}  // namespace

std::string read_stream_path(const Setting& setting) {
  std::string path = setting.text();
  if (path.starts_with('/')) path.erase(0, 1);
  const bool plain = std::ranges::all_of(path, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_-./").find(c) != std::string_view::npos;
  });
  const std::string enclosed = '/' + path + '/';
  if (!plain || enclosed.find("//") != std::string::npos ||
      enclosed.find("/.") != std::string::npos) {
    setting.fail("must be names of A-Z a-z 0-9 _ - . with / between them, none starting with .");
  }
  return path;
}

std::string OutputEntry::read_served_path() {
  const auto written = setting.find("path");
  return served_path = written ? read_stream_path(*written) : camera;
}

void OutputEntry::read_raw_encoding(std::vector<std::string_view> own_keys) {
  own_keys.insert(own_keys.end(), {"name", "view", "stages", "max_fps"});
  setting.allow_keys(own_keys);
  encoding = read_view(setting, has_mask);
  if (encoding.source)
    setting.require("view").fail("raw frames cannot be the camera's own packets");
  encoding.codec = CodecId::raw;
}

void OutputEntry::read_encoding(std::vector<std::string_view> own_keys) {
  const std::vector<std::string_view> picture_keys{
      "stages", "max_fps", "codec", "encoder", "bitrate", "qp", "keyframe_interval"};
  own_keys.insert(own_keys.end(), {"name", "view", "unredacted", "audio"});
  own_keys.insert(own_keys.end(), picture_keys.begin(), picture_keys.end());
  setting.allow_keys(own_keys);
  encoding = read_view(setting, has_mask);
  for (const std::string_view key : picture_keys) {
    if (const auto value = setting.find(key); value && encoding.source) {
      value->fail(
          "cannot go with `view: source`, which passes the camera's own video on unchanged");
    }
  }
  if (const auto codec = setting.find("codec")) {
    encoding.codec = codec->choice<CodecId>({{"h264", CodecId::h264}, {"mjpeg", CodecId::mjpeg}});
  }
  const EncoderSettings written{setting.find("encoder"), setting.find("bitrate"),
                                setting.find("qp"), setting.find("keyframe_interval")};
  written.apply_to(encoding);
}

}  // namespace cutwater::output
