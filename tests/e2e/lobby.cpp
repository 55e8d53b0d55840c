#include "tests/e2e/lobby.hpp"

#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace cutwater::test {

Footage noisy_footage(Size size) {
  return {
      .size = size,
      .frames = 10,
      .source = fmt::format("color=gray:s={}x{},noise=alls=60:allf=t", size.width, size.height)};
}

std::string Relay::url() const {
  return fmt::format("{}://127.0.0.1:{}{}{}", scheme_, port_,
                     scheme_ == "srt" ? "?streamid=" : "/live/", key);
}

Player Relay::start() const {
  if (scheme_ == "srt") return Player(url() + "&mode=listener", {"-analyzeduration", "200000"});
  if (scheme_ == "rtsp") return Player(url(), {"-rtsp_flags", "listen"});
  return Player(url(), {"-listen", "1", "-analyzeduration", "200000"});
}

Command shm_reader(const std::filesystem::path& socket, const std::string& caps) {
  return {"sh", "-c",
          fmt::format("exec gst-launch-1.0 -q shmsrc socket-path={} is-live=true ! {} ! "
                      "videoconvert ! video/x-raw,format=GRAY8 ! fdsink",
                      socket.string(), caps)};
}

// The camera must not count as down just because the machine is busy.
Lobby::Lobby(const std::string& outputs, const Footage& footage, const Launch& launch)
    : camera(Clip::make(footage)),
      daemon(fmt::format("cameras: {{lobby: {{source: '{}', stall_timeout: 1m, outputs: {}}}}}",
                         camera.url(), outputs),
             {}, launch) {}

Lobby::Output Lobby::output(const std::string& name) const {
  const auto cameras = nlohmann::json::parse(daemon.get("/api/cameras").body);
  for (const auto& output : cameras.at(0).at("outputs")) {
    if (output.at("name") != name) continue;
    const auto text = [&](const char* key) {
      return output.at(key).is_null() ? "" : output.at(key).get<std::string>();
    };
    return {text("error"), text("caps"), output.at("viewers")};
  }
  throw std::runtime_error("the API has no output " + name);
}

double Lobby::metric(const std::string& name, const std::string& output) const {
  return daemon.metric(fmt::format(R"({}{{camera="lobby",output="{}"}})", name, output));
}

double Lobby::sent(const std::string& output) const {
  return metric("cutwater_output_latency_seconds_count", output);
}

double Lobby::dropped(const std::string& output) const {
  return metric("cutwater_output_dropped_total", output);
}

double Lobby::errors(const std::string& output) const {
  return metric("cutwater_output_errors_total", output);
}

std::vector<std::string> Lobby::log_of(const std::string& output) const {
  const std::string subject = fmt::format("camera lobby, output {}: ", output);
  std::vector<std::string> found;
  std::istringstream lines(daemon.process.errors());
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(subject);
    if (at != std::string::npos) found.push_back(line.substr(at + subject.size()));
  }
  return found;
}

bool Lobby::sends(const std::string& output, int frames) const {
  const double goal = sent(output) + frames;
  return wait_until([&] { return sent(output) >= goal; });
}

bool Lobby::fails(const std::string& name, const std::string& text) const {
  return wait_until([&] { return output(name).error.find(text) != std::string::npos; });
}

}  // namespace cutwater::test
