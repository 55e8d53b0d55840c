#include "output/push/push.hpp"

#include <fmt/core.h>

#include "core/settings/values.hpp"

namespace cutwater::output {

Push Push::read(OutputEntry& entry) {
  entry.read_encoding({"url", "url_file"});
  const Setting& setting = entry.setting;
  const auto text = read_secret(setting, "url");
  if (!text) setting.fail("needs url or url_file");
  const Setting where = setting.require(setting.find("url") ? "url" : "url_file");
  const Url target = Url::read(*text, {"rtsp", "rtmp", "rtmps", "srt"}, where);
  if (target.scheme == "srt" && !target.port) where.fail("an SRT URL needs a port");
  if (entry.encoding.codec == CodecId::mjpeg) {
    if (target.scheme != "rtsp") setting.require("codec").fail("RTMP and SRT do not carry MJPEG");
    entry.encoding.rtp_jpeg = true;
  }
  return {target};
}

Claim Push::claim(const OutputEntry&) const {
  // A hash stands for the URL, since the claim appears in a message.
  const std::size_t hash =
      std::hash<std::string>{}(with_login(url.location(), url.user, url.password));
  return {fmt::format("this URL on {} ({:x})", url.server(), hash >> 32),
          "a server takes one stream for each"};
}

}  // namespace cutwater::output
