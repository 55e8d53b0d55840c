#include "tests/e2e/camera_site.hpp"

#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace cutwater::test {
namespace {

/// So slow that no busy machine makes it drop a frame.
std::shared_ptr<const Clip> witness_clip() {
  Footage footage = plain_footage();
  footage.frame_rate = 4;
  return Clip::make(footage);
}

std::string config_of(Site::Cameras cameras, const TestCamera& witness) {
  cameras["witness"] = from(witness);
  std::string config = "defaults: {stall_timeout: 30s}\ncameras:\n";
  for (const auto& [name, settings] : cameras)
    config += fmt::format("  {}: {{{}}}\n", name, settings);
  return config;
}

std::string series(std::string_view metric, const std::string& camera) {
  return fmt::format("cutwater_{}{{camera=\"{}\"", metric, camera);
}

}  // namespace

Footage plain_footage() {
  return {.size = {160, 120},
          .frame_rate = 10,
          .frames = 10,
          .keyframe_interval = 5,
          .source = fmt::format("color=s=16x12,format=yuv420p,lutyuv=y={}", plain_level)};
}

Site::Site(const Cameras& cameras, const std::string& device)
    : cameras_(cameras),
      witness_(witness_clip()),
      daemon(config_of(cameras, witness_), {"--device", device}) {
  EXPECT_TRUE(plays("witness", 1));
}

Site::~Site() { finish(); }

void Site::finish() {
  if (std::exchange(finished_, true)) return;
  ASSERT_TRUE(daemon.process.running());
  witness_.stall();
  EXPECT_TRUE(wait_until([&] {
    const double processed = daemon.metric(series("frames_processed_total", "witness"));
    return processed == static_cast<double>(witness_.frames_sent());
  })) << "the witness has lost a frame";
  EXPECT_EQ(witness_.connections(), 1);
  EXPECT_EQ(daemon.get("/healthz").status, 200);
  EXPECT_EQ(daemon.stop(), 0);
}

Listed Site::listed(const std::string& camera) const {
  for (const auto& item : nlohmann::json::parse(daemon.get("/api/cameras").body)) {
    if (item["name"] != camera) continue;
    const auto text = [&](const char* key) {
      return item[key].is_null() ? "" : item[key].get<std::string>();
    };
    const auto number = [&](const char* key) {
      return item[key].is_null() ? 0 : item[key].get<int>();
    };
    return {text("state"),
            text("codec"),
            text("decoder"),
            text("last_error"),
            {number("width"), number("height")}};
  }
  throw std::runtime_error("the API does not list " + camera);
}

double Site::dropped(const std::string& camera, const std::string& reason) const {
  return daemon.metric(
      fmt::format("{},reason=\"{}\"", series("frames_dropped_total", camera), reason));
}

double Site::reconnects(const std::string& camera) const {
  return daemon.metric(series("camera_reconnects_total", camera));
}

bool Site::plays(const std::string& camera, int frames) const {
  return daemon.processes(camera, frames);
}

bool Site::all_play(int frames) const {
  const std::string before = daemon.get("/metrics").body;
  std::string behind;
  const bool played = wait_until([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Scrapes of many are costly.
    const std::string now = daemon.get("/metrics").body;
    behind.clear();
    for (const auto& [name, settings] : cameras_) {
      const std::string processed = series("frames_processed_total", name);
      if (sum_of(now, processed) >= sum_of(before, processed) + frames) continue;
      behind += " " + name;
    }
    return behind.empty();
  });
  EXPECT_EQ(behind, "") << "these do not play";
  return played;
}

bool Site::logs(const std::string& camera, const std::string& text) const {
  return wait_until([&] {
    std::istringstream lines(daemon.process.errors());
    for (std::string line; std::getline(lines, line);) {
      if (line.find(text, line.find(" " + camera + ": ")) != std::string::npos) return true;
    }
    return false;
  });
}

bool Site::is_down(const std::string& camera, const std::string& cause) const {
  return logs(camera, cause) && wait_until([&] { return listed(camera).state == "down"; }) &&
         daemon.metric(series("camera_up", camera)) == 0;
}

std::string from(const std::string& source, const std::string& more) {
  return fmt::format("source: '{}'{}{}", source, more.empty() ? "" : ", ", more);
}

std::string recorded_in(const std::string& folder) {
  return fmt::format("outputs: [rtsp, record: {{dir: {}, segment: 1h}}]", folder);
}

}  // namespace cutwater::test
