#include "output/settings.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <sys/un.h>

#include "core/settings/values.hpp"
#include "output/record/recorder.hpp"
#include "output/url.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;
using Keys = std::vector<std::string_view>;

constexpr std::size_t max_outputs = 32;
constexpr std::int64_t min_bitrate = 10'000;
constexpr std::int64_t max_bitrate = 800'000'000;

/// An output as read, with what no other output may have too.
struct Reading {
  decltype(OutputSettings::kind) kind;
  Encoding encoding;
  std::string claim;
  std::string remedy;
};

View read_view(const Setting& setting, bool has_mask) {
  const auto value = setting.find("view");
  if (!value) return View::picture;
  const auto view = value->choice<View>({{"picture", View::picture}, {"mask", View::mask}});
  if (view == View::mask && !has_mask) value->fail("there is no mask without a graphcut stage");
  return view;
}

/// Also checks the keys, of which `keys` are the kind's own.
Encoding read_encoding(const Setting& setting, Keys keys, bool has_mask) {
  keys.insert(keys.end(), {"name", "view", "codec", "encoder", "bitrate"});
  setting.allow_keys(keys);
  Encoding encoding{.view = read_view(setting, has_mask)};
  if (const auto codec = setting.find("codec")) {
    encoding.codec = codec->choice<Codec>({{"h264", Codec::h264}, {"mjpeg", Codec::mjpeg}});
  }
  if (const auto encoder = setting.find("encoder")) {
    encoding.encoder = encoder->choice<EncoderChoice>({{"auto", EncoderChoice::automatic},
                                                       {"nvenc", EncoderChoice::nvenc},
                                                       {"software", EncoderChoice::software}});
    if (encoding.encoder == EncoderChoice::nvenc && encoding.codec == Codec::mjpeg) {
      encoder->fail("NVENC does not encode MJPEG; with auto, nvJPEG does that on the GPU");
    }
  }
  if (const auto bitrate = setting.find("bitrate")) {
    encoding.bitrate = read_bitrate(*bitrate);
    if (encoding.bitrate < min_bitrate || encoding.bitrate > max_bitrate) {
      bitrate->fail("must be from 10k to 800M bits a second");
    }
  }
  return encoding;
}

std::string read_rtsp_path(const Setting& setting) {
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

Reading read_rtsp(const Setting& setting, const std::string& camera, bool has_mask) {
  Encoding encoding = read_encoding(setting, {"path"}, has_mask);
  encoding.rtp_jpeg = encoding.codec == Codec::mjpeg;
  const auto written = setting.find("path");
  const std::string path = written ? read_rtsp_path(*written) : camera;
  return {Rtsp{path}, encoding, "the RTSP path /" + path, "give it another path"};
}

void read_record_trigger(const Setting& setting, bool has_mask, Record& record) {
  if (const auto when = setting.find("when")) {
    record.when = when->choice<Record::When>(
        {{"always", Record::When::always}, {"motion", Record::When::motion}});
    if (record.when == Record::When::motion && !has_mask) {
      when->fail("there is no motion without a graphcut stage");
    }
  }
  const auto read_margin = [&](std::string_view key, Duration max, Duration& margin) {
    const auto value = setting.find(key);
    if (!value) return;
    if (record.when != Record::When::motion) value->fail("applies only with when: motion");
    margin = read_duration(*value, 0s, max);
  };
  read_margin("before", 60s, record.before);
  read_margin("after", 1h, record.after);
}

Reading read_record(const Setting& setting, const std::string& prefix, bool has_mask) {
  const Encoding encoding = read_encoding(
      setting, {"dir", "segment", "keep", "max_size", "when", "before", "after"}, has_mask);
  Record record{.dir = setting.require("dir").path()};
  if (const auto segment = setting.find("segment"))
    record.segment = read_duration(*segment, 1s, 24h);
  if (const auto keep = setting.find("keep")) record.keep = read_duration(*keep, 1s, 36500 * 24h);
  if (const auto max_size = setting.find("max_size")) record.max_size = read_bytes(*max_size);
  read_record_trigger(setting, has_mask, record);
  return {record, encoding,
          fmt::format("the files {}*.mp4", (record.dir / prefix).lexically_normal().string()),
          "give it another name or dir"};
}

/// FFmpeg decodes the login in an RTSP URL, but sends that in an RTMP one as it is written.
std::string url_for_ffmpeg(const std::string& url, const ServerUrl& parts, const Setting& where) {
  if (!parts.scheme.starts_with("rtmp") || !parts.password) {
    return parts.scheme + url.substr(parts.scheme.size());
  }
  const std::string login = parts.user.value_or("") + ':' + *parts.password;
  if (login.find_first_of("/?#") != std::string::npos) {
    where.fail("FFmpeg cannot send an RTMP user name or password that holds / ? or #");
  }
  return fmt::format("{}://{}{}", parts.scheme, login, url.substr(url.find('@')));
}

Reading read_push(const Setting& setting, bool has_mask) {
  Encoding encoding = read_encoding(setting, {"url", "url_file"}, has_mask);
  const auto url = read_secret(setting, "url");
  if (!url) setting.fail("needs url or url_file");
  const Setting where = setting.require(setting.find("url") ? "url" : "url_file");
  const ServerUrl parts = read_server_url(*url, {"rtsp", "rtmp", "rtmps", "srt"}, where);
  if (parts.scheme == "srt" && !parts.port) where.fail("an SRT URL needs a port");
  if (encoding.codec == Codec::mjpeg) {
    if (parts.scheme != "rtsp") setting.require("codec").fail("RTMP and SRT do not carry MJPEG");
    encoding.rtp_jpeg = true;
  }
  const Push push{
      .url = url_for_ffmpeg(*url, parts, where),
      .scheme = parts.scheme,
      .server = parts.port ? fmt::format("{}:{}", parts.host, *parts.port) : parts.host};
  // The claim appears in a message, so it stands for the URL without showing it.
  return {
      push, encoding,
      fmt::format("this URL on {} ({:x})", push.server, std::hash<std::string>{}(push.url) >> 32),
      "a server takes one stream for each"};
}

Reading read_shm(const Setting& setting, bool has_mask) {
  setting.allow_keys({"name", "view", "path"});
  const Setting written = setting.require("path");
  const std::filesystem::path path = written.path().lexically_normal();
  constexpr std::size_t longest = sizeof(sockaddr_un::sun_path) - 1;
  if (path.native().size() > longest) {
    written.fail(fmt::format("a socket's path has at most {} bytes, and {} has more", longest,
                             path.string()));
  }
  return {Shm{path},
          {.view = read_view(setting, has_mask), .codec = Codec::raw},
          "the socket " + path.string(),
          "give it another path"};
}

}  // namespace

std::vector<OutputSettings> OutputsReader::read(const Setting& list, const std::string& camera,
                                                bool has_mask) {
  const std::vector<Setting> items = list.items();
  if (items.size() > max_outputs) list.fail(fmt::format("at most {} are allowed", max_outputs));

  std::vector<OutputSettings> outputs;
  std::set<std::string> names;
  for (const Setting& item : items) {
    const auto [key, setting] = item.named();
    key.one_of({"rtsp", "record", "push", "shm"});
    const std::string kind = key.text();
    const auto written_name = setting.find("name");
    const std::string name = written_name ? read_name(*written_name) : kind;

    const Reading reading = kind == "rtsp"   ? read_rtsp(setting, camera, has_mask)
                            : kind == "push" ? read_push(setting, has_mask)
                            : kind == "shm"
                                ? read_shm(setting, has_mask)
                                : read_record(setting, segment_prefix(camera, name), has_mask);
    if (!names.insert(name).second) {
      key.fail(fmt::format("camera {} already has an output named {}; give this one another name",
                           camera, name));
    }
    const auto [claim, is_new] =
        claimed_by_.emplace(reading.claim, fmt::format("output {} of camera {}", name, camera));
    if (!is_new) {
      key.fail(fmt::format("{} already has {}; {}", claim->second, reading.claim, reading.remedy));
    }
    outputs.push_back({name, reading.encoding, reading.kind});
  }
  return outputs;
}

}  // namespace cutwater::output
