// What an RTSP camera sends on its connection, with the challenges and descriptions in it.

#include "ingest/rtsp/authenticator.hpp"
#include "ingest/rtsp/rtp/receiver.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  ingest::RtspParser parser;
  ingest::Authenticator authenticator("user", "password");
  const auto take = [&](const ingest::RtspMessage& message) {
    if (message.status != 401) authenticator.note_accepted(message);
    if (message.status == 401 && authenticator.take_challenge(message)) {
      const std::string line = authenticator.header_for("PLAY", "rtsp://camera/");
      require(line.find('\n') == line.size() - 1);
    }
    for (const ingest::SdpTrack& track : ingest::SessionDescription::parse(message.body).tracks) {
      require(track.clock_rate > 0);
      if (ingest::RtpReceiver::holds_video(track) || ingest::audio_format_of(track))
        ingest::RtpReceiver(track, true, {}).deadline();
    }
  };
  try {
    take({.body = std::string(input)});
    for (std::size_t at = 0; at < input.size(); at += 37) {
      parser.feed(input.substr(at, 37));
      while (const auto item = parser.next()) {
        if (const auto* message = std::get_if<ingest::RtspMessage>(&*item)) take(*message);
      }
    }
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
}
