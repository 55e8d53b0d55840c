#include "output/rtsp/rtsp.hpp"

#include <algorithm>

#include "core/settings/setting.hpp"

namespace cutwater::output {
namespace {

std::string read_path(const Setting& setting) {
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

}  // namespace

Rtsp Rtsp::read(OutputEntry& entry) {
  entry.read_encoding({"path"});
  entry.encoding.rtp_jpeg = entry.encoding.codec == CodecId::mjpeg;
  const auto written = entry.setting.find("path");
  return {written ? read_path(*written) : entry.camera};
}

Claim Rtsp::claim(const OutputEntry&) const {
  return {"the RTSP path /" + path, "give it another path"};
}

}  // namespace cutwater::output
