// The RTP packets of one track. The first byte picks its format, and a length comes before each.

#include <array>

#include "ingest/decode/damage_tracker.hpp"
#include "ingest/rtsp/rtp/receiver.hpp"
#include "ingest/time/video_timeline.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  if (input.empty()) return;
  const auto choice = static_cast<std::uint8_t>(input[0]);
  input.remove_prefix(1);
  constexpr std::array encodings{"h264",          "h265",      "jpeg", "h264",
                                 "mpeg4-generic", "mp4a-latm", "opus", "pcma"};
  ingest::SdpTrack track{.media = choice & 4 ? "audio" : "video",
                         .encoding = encodings.at(choice % 8),
                         .clock_rate = choice & 32 ? 1 : 90'000};
  track.parameters = track.encoding == "mp4a-latm" ? "config=400024103fc0" : "config=1210";
  if (choice & 8) track.parameters += ";sprop-max-don-diff=1;sizelength=6";
  if (choice >= 0xf0) track.crypto = "1 AES_CM_128_HMAC_SHA1_32 inline:" + std::string(40, 'k');

  ingest::DamageTracker tracker;
  ingest::VideoTimeline timeline{ingest::StreamClock(ingest::StreamClock::Pace::live)};
  ingest::DecodeTimes decode_times;
  ingest::RtpReceiver receiver(track, (choice & 16) != 0, [&](Packet packet) {
    require(packet.payload.size() > 0 && packet.format != nullptr);
    if (packet.track == Track::audio) return;
    timeline.place(packet);
    decode_times.complete(packet, std::chrono::milliseconds(40));
    const auto position = tracker.add(packet);
    require(position.depends_from <= position.index);
  });
  try {
    for (Clock::time_point now; !input.empty(); now += std::chrono::milliseconds(30)) {
      const std::string bytes(input.substr(1, static_cast<std::uint8_t>(input[0])));
      input.remove_prefix(1 + bytes.size());
      receiver.push(bytes, now);
      receiver.expire(now);
      receiver.sender_clock_offset();
    }
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with("the camera announces"));
  }
}
