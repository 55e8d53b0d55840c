#include "ingest/rtsp/sdp.hpp"

#include <algorithm>
#include <span>

extern "C" {
#include <libavutil/base64.h>
}

#include "core/settings/text.hpp"
#include "ingest/rtsp/message.hpp"

namespace cutwater::ingest {
namespace {

constexpr std::size_t most_tracks = 128;

/// The payload types of RFC 3551 that need no `a=rtpmap`.
void apply_static_type(SdpTrack& track) {
  if (track.media == "audio") track.clock_rate = 8000;
  if (track.payload_type == 0) track.encoding = "pcmu";
  if (track.payload_type == 8) track.encoding = "pcma";
  if (track.payload_type == 26) track.encoding = "jpeg";
  if (track.payload_type == 33) track.encoding = "mp2t";
}

void read_media_line(std::string_view line, const SdpTrack& defaults,
                     std::vector<SdpTrack>& tracks) {
  SdpTrack track = defaults;
  track.media = lower_case(take_until(line, " \t"));
  track.port = leading_number(take_until(line, " \t")).value_or(0);
  take_until(line, " \t");  // The protocol.
  while (!line.empty() && tracks.size() < most_tracks) {
    const auto type = leading_number(take_until(line, " \t"));
    if (!type) continue;
    track.payload_type = *type;
    apply_static_type(tracks.emplace_back(track));
  }
}

void read_rtpmap(std::string_view value, SdpTrack& track) {
  track.encoding = lower_case(take_until(value, "/ "));
  const int rate = leading_number(take_until(value, "/")).value_or(0);
  if (rate > 0) track.clock_rate = rate;
  track.channels = std::clamp(leading_number(value).value_or(1), 1, 8);
}

Size read_size(std::string_view value) {
  const int width = leading_number(take_until(value, ",-")).value_or(0);
  return {width, leading_number(value).value_or(0)};
}

void read_attribute(const std::string& name, std::string_view value, std::span<SdpTrack> formats) {
  for (SdpTrack& track : formats) {
    if (name == "control") track.control = value;
    if (name == "sendonly") track.send_only = true;
    if (name == "crypto" && track.crypto.empty()) track.crypto = value;
    if (name == "x-dimensions") track.size = read_size(value);
  }
  const auto type = leading_number(take_until(value, " \t"));
  const auto named = std::ranges::find(formats, type, &SdpTrack::payload_type);
  // Some cameras give the wrong payload type here. Such a line only fills in what is missing.
  const bool exact = named != formats.end();
  SdpTrack& track = exact ? *named : formats.front();
  if (name == "rtpmap" && (exact || track.encoding.empty())) read_rtpmap(value, track);
  if (name == "fmtp" && (exact || track.parameters.empty())) track.parameters = value;
  if (name == "framesize") track.size = read_size(value);
}

}  // namespace

SessionDescription SessionDescription::parse(std::string_view text) {
  SessionDescription description;
  SdpTrack defaults{.section = -1};  // Until the first section.
  std::size_t section_start = 0;
  while (!text.empty()) {
    std::string_view line = take_until(text, "\r\n");
    const std::string_view type = take_until(line, "=");
    const auto formats = std::span(description.tracks).subspan(section_start);
    if (type == "m") {
      section_start = description.tracks.size();
      ++defaults.section;
      read_media_line(line, defaults, description.tracks);
    } else if (type == "c") {
      std::string_view address = line.substr(line.rfind(' ') + 1);
      address = take_until(address, "/");
      if (defaults.section < 0) defaults.address = address;
      for (SdpTrack& track : formats) track.address = address;
    } else if (type == "a") {
      const std::string name = lower_case(take_until(line, ":"));
      if (!formats.empty()) read_attribute(name, trim(line), formats);
      if (defaults.section < 0 && name == "control") description.control = trim(line);
    }
  }
  return description;
}

std::vector<std::string> decode_base64_list(std::string_view list) {
  std::vector<std::string> items;
  while (!list.empty()) {
    const std::string text(take_until(list, ", "));
    std::string bytes(text.size(), '\0');
    const int size = av_base64_decode(reinterpret_cast<std::uint8_t*>(bytes.data()), text.c_str(),
                                      std::ssize(bytes));
    if (size > 0) items.push_back(bytes.substr(0, size));
  }
  return items;
}

}  // namespace cutwater::ingest
