#include <numeric>
#include <random>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include "ingest/file_reader.hpp"
#include "ingest/rtsp/rtp/receiver.hpp"
#include "ingest/time/audio_timeline.hpp"
#include "tests/ingest/rtsp/quirks.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using std::chrono::abs;
using std::filesystem::path;
using testing::IsEmpty;

/// Three seconds of video, with sound from `sound_start` on.
path write_talkie(const path& file, const Command& codec, const std::string& sound_start = "0") {
  Command command{"ffmpeg",
                  "-f",
                  "lavfi",
                  "-i",
                  "testsrc2=s=64x48:d=3",
                  "-itsoffset",
                  sound_start,
                  "-f",
                  "lavfi",
                  "-i",
                  "sine=r=48000:d=2.5",
                  "-g",
                  "25",
                  "-c:v",
                  "libx264",
                  "-metadata",
                  "creation_time=2001-02-03T04:05:06Z"};
  command.insert(command.end(), codec.begin(), codec.end());
  command.push_back(file);
  output_of(command);
  return file;
}

std::vector<Packet> sound_of(const path& file) {
  ingest::FileReader reader(file, {}, {.audio = true});
  std::vector<Packet> sound;
  for (bool more = true; more;) {
    more = reader.next().has_value();
    std::ranges::move(reader.take_audio(), std::back_inserter(sound));
  }
  return sound;
}

Duration length_of(const std::vector<Packet>& sound) {
  return std::transform_reduce(sound.begin(), sound.end(), Duration{}, std::plus(),
                               std::mem_fn(&Packet::duration));
}

TEST(FileAudio, KeepsItsPlaceBesideThePicture) {
  const TempFolder folder;
  for (const char* name : {"a.mkv", "a.ts"}) {
    const path file = write_talkie(folder / name, {"-c:a", "aac"}, "0.4");
    const std::vector<Packet> sound = sound_of(file);
    ASSERT_THAT(sound, testing::Not(IsEmpty())) << name;
    EXPECT_LT(abs(sound.front().pts - 400ms), 30ms) << name;
    EXPECT_LT(abs(length_of(sound) - 2500ms), 50ms) << name;
    EXPECT_EQ(sound.back().format->headers.substr(0, 2), "\x11\x88") << name;  // LC, 48 kHz, mono.
    EXPECT_FALSE(sound.back().payload.bytes().starts_with('\xff')) << name;
    EXPECT_EQ(ingest::FileReader(file, {}).audio_format(), nullptr);
  }
  EXPECT_THAT(ingest::FileReader(folder / "a.mkv", {}).info().creation_time,
              testing::StartsWith("2001-02-03T04:05:06"));

  const std::string part = read_file(folder / "a.ts");
  const std::vector<Packet> joined = sound_of(folder.write("joined.ts", part + part));
  EXPECT_LT(abs(joined.back().pts + joined.back().duration - 5900ms), 50ms);
  EXPECT_LT(abs(length_of(joined) - 5s), 100ms);
}

TEST(LiveAudio, ComesFromAFileThatPlays) {
  const TempFolder folder;
  const Watcher watcher(patient_settings(write_talkie(folder / "a.mp4", {"-c:a", "aac"})), {},
                        {.audio = true});
  const Seen seen = watcher.wait_for([](const Seen& now) { return now.ended; });
  ASSERT_THAT(seen.audio, testing::Not(IsEmpty()));
  EXPECT_LT(seen.audio.front().pts, 50ms);
  EXPECT_LT(abs(length_of(seen.audio) - 2500ms), 70ms);
}

/// What an RtpReceiver makes of a file's sound, as ffmpeg describes and sends it.
std::vector<Packet> received_over_rtp(const path& file, const Command& options) {
  const Descriptor port(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(port.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(port.get(), reinterpret_cast<sockaddr*>(&address), &size);
  Command command{"ffmpeg", "-i", file, "-t", "0.5", "-vn", "-c", "copy", "-f", "rtp"};
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(fmt::format("rtp://127.0.0.1:{0}?rtcpport={0}", ntohs(address.sin_port)));
  const ingest::SdpTrack track = ingest::SessionDescription::parse(output_of(command)).tracks.at(0);

  std::vector<Packet> packets;
  ingest::RtpReceiver receiver(track, false,
                               [&](Packet packet) { packets.push_back(std::move(packet)); });
  std::array<char, 2048> buffer{};
  for (ssize_t got = 0; (got = recv(port.get(), buffer.data(), buffer.size(), MSG_DONTWAIT)) > 0;) {
    receiver.push({buffer.data(), static_cast<std::size_t>(got)});
  }
  return packets;
}

TEST(RtpAudio, GivesTheFramesThatWereSent) {
  const TempFolder folder;
  const path aac = write_talkie(folder / "aac.mkv", {"-c:a", "aac"}, "0.1");
  const std::initializer_list<std::pair<path, Command>> cases{
      {aac, {}},
      {aac, {"-packetsize", "150"}},
      {aac, {"-rtpflags", "latm"}},
      {aac, {"-rtpflags", "latm", "-packetsize", "150"}},
      {write_talkie(folder / "opus.mkv", {"-c:a", "libopus"}, "0.1"), {}},
      {write_talkie(folder / "alaw.mkv", {"-c:a", "pcm_alaw", "-ar", "8000"}, "0.1"), {}}};
  for (const auto& [file, options] : cases) {
    SCOPED_TRACE(file.string() + testing::PrintToString(options));
    const std::vector<Packet> sent = sound_of(file);
    const std::vector<Packet> received = received_over_rtp(file, options);
    ASSERT_GE(received.size(), 10);
    for (std::size_t i = 0; i < received.size(); ++i) {
      EXPECT_EQ(received[i].payload.bytes(), sent[i].payload.bytes()) << i;
      EXPECT_LT(abs(received[i].dts - received[0].dts - (sent[i].dts - sent[0].dts)), 2ms) << i;
      EXPECT_LT(abs(received[i].duration - sent[i].duration), 2ms) << i;
    }
    EXPECT_EQ(received[0].format->codec, sent[0].format->codec);
    EXPECT_EQ(received[0].format->sample_rate, sent[0].format->sample_rate);
    EXPECT_EQ(received[0].format->headers.substr(0, 2), sent[0].format->headers.substr(0, 2));
  }
}

/// Sends with each frame the sound of `frames_late` frames before. Its samples hold that frame's
/// number. `on_setup` may edit the reply to the sound's SETUP.
CameraScript with_sound(int frames_late, const std::function<void(std::string&)>& on_setup = {}) {
  return {.edit_reply =
              [=](const std::string& request, std::string& reply) {
                if (request.starts_with("DESCRIBE"))
                  reply += "m=audio 0 RTP/AVP 8\r\na=control:audio\r\n";
                if (on_setup && request.find("/audio ") != std::string::npos) on_setup(reply);
              },
          .edit_packets =
              [=](int frame, std::vector<OutgoingRtp>& packets) {
                const auto sound_time = [](int number) { return 123'456U + 320 * number; };
                if (frame == 0) {
                  // A sender report has its SSRC where RTP has the timestamp, and then the time.
                  for (const auto& [channel, time] :
                       {std::pair{1, packets[0].timestamp}, {3, sound_time(0)}}) {
                    const std::string same_moment =
                        OutgoingRtp{.timestamp = 0, .ssrc = time}.bytes().substr(4);
                    packets.insert(packets.begin(), {channel, 72, true, 6, 7, 1000,
                                                     same_moment + std::string(8, '\0')});
                  }
                }
                if (frame < frames_late) return;
                packets.push_back(
                    {.channel = 2,
                     .payload_type = 8,
                     .number = static_cast<std::uint16_t>(frame),
                     .timestamp = sound_time(frame - frames_late),
                     .payload = std::string(320, static_cast<char>(frame - frames_late))});
              }};
}

TEST(LiveAudio, FollowsTheCamerasSenderReportsAndIsAskedForOnlyWhenWanted) {
  const KnownClip known(small_footage());
  WatchedCamera watched(known, with_sound(8));
  watched.expect_flawless(3);
  EXPECT_THAT(watched.camera.requests(), testing::Each(testing::Not(testing::HasSubstr("/audio"))));

  watched.watcher.set_wants({.audio = true});
  const Seen seen =
      watched.watcher.wait_for([](const Seen& now) { return now.audio.size() >= 10; });
  EXPECT_THAT(seen.downs, IsEmpty());
  EXPECT_EQ(seen.audio_formats.back()->codec, CodecId::alaw);
  const auto first = std::ranges::find_if(seen.frames, &Timing::after_reconnect, &Frame::timing);
  ASSERT_NE(first, seen.frames.end());
  for (const Packet& packet : seen.audio) {
    EXPECT_LT(abs(packet.pts - first->timing.time - 40ms * packet.payload.bytes()[0]), 1ms);
  }
}

TEST(LiveAudio, ACameraThatCannotGiveItsSoundStillPlays) {
  const KnownClip known(small_footage());
  const auto refuse = [](std::string& reply) { set_status(reply, 500); };
  const ingest::SourceSettings settings{.stall_timeout = patience / 2};
  WatchedCamera(known, with_sound(0, refuse), settings, "", {.audio = true}).expect_flawless(5);

  const WatchedCamera hangs_up(known, with_sound(0, &std::string::clear), settings, "",
                               {.audio = true});
  const Seen seen = hangs_up.watcher.wait_for_more_frames(5);
  EXPECT_THAT(seen.audio_formats, testing::ElementsAre(nullptr));
}

/// Plays an hour of a camera whose sound clock runs 200 ppm fast, over a network that adds up to
/// 150 ms, with an outage and a jump of each clock. Returns the sound's worst distance from the
/// picture. `declare` gives the sound's time on the video's clock, from the true one.
Duration worst_sync_error(const std::function<Duration(Duration)>& declare) {
  using Pace = ingest::StreamClock::Pace;
  ingest::VideoTimeline video{ingest::StreamClock(Pace::live)};
  ingest::AudioTimeline audio(Pace::live);
  const auto format =
      std::make_shared<const StreamFormat>(StreamFormat{.frame_rate = Ratio{25, 1}});
  std::mt19937 random(1);
  Clock::time_point arrived;
  Duration worst{};
  int dropped = 0;
  for (Duration now{}; now < 1h; now += 40ms) {
    if (now == 10min) {
      now += 7s;
      video.interrupt();
      audio.interrupt();
    }
    arrived = std::max(
        arrived, Clock::time_point(1h + now + 1ms * (random() % 10 == 0 ? random() % 150 : 0)));
    const Duration video_time = now + (now > 20min ? 5h : 0h);
    Packet frame{.format = format, .pts = video_time, .keyframe = true, .arrived = arrived};
    video.place(frame);
    audio.note_video(video, arrived);
    const Duration own = now + now / 5000 - (now > 30min ? 3h : 0h);
    Packet sound{
        .pts = declare(video_time - 40ms), .dts = own, .duration = 40ms, .arrived = arrived};
    if (!audio.place(sound))
      ++dropped;
    else
      worst = std::max(worst, abs(sound.pts + 40ms - frame.pts));
  }
  EXPECT_LT(dropped, 40);  // The fast clock alone makes 18 too many.
  return worst;
}

TEST(AudioTimeline, StaysWithThePictureForAnHour) {
  EXPECT_LT(worst_sync_error([](Duration time) { return time; }), 40ms);
  EXPECT_LT(worst_sync_error([](Duration) { return no_time; }), 80ms);
  EXPECT_LT(worst_sync_error([](Duration time) { return time + 9s; }), 80ms);
}

}  // namespace
}  // namespace cutwater::test
