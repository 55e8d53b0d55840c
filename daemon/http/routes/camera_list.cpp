#include "daemon/http/routes/camera_list.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "core/net/endpoint.hpp"
#include "daemon/run/daemon.hpp"
#include "stages/stages.hpp"

namespace cutwater::daemon {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

double seconds_of(Duration duration) {
  return static_cast<double>(std::chrono::round<std::chrono::microseconds>(duration).count()) / 1e6;
}

/// `url` has a port, and no colon in its path.
std::string with_host(std::string url, const std::string& host) {
  if (url.empty() || url.starts_with('/') || host.empty()) return url;
  const std::size_t begin = url.find("//") + 2;
  return url.replace(begin, url.rfind(':') - begin, is_ipv6(host) ? '[' + host + ']' : host);
}

Json describe_box(const Stages& stages, Size source) {
  const auto [x0, y0, x1, y1] = viewport_after(stages, source).box;
  return {x0, y0, x1, y1};
}

/// All the stages between the source and that output.
Stages stages_before(const output::OutputSettings& output, Stages camera_stages) {
  if (output.encoding.source) return {};
  std::ranges::copy(output.branch.stages, std::back_inserter(camera_stages));
  return camera_stages;
}

Json describe_outputs(const Camera& camera, const std::optional<ingest::StreamInfo>& stream,
                      const std::string& rtsp_host) {
  Json list = Json::array();
  const auto settings = camera.settings();
  for (const output::OutputStatus& status : camera.output_status()) {
    const auto output =
        std::ranges::find(settings->outputs, status.name, &output::OutputSettings::name);
    if (output == settings->outputs.end()) continue;  // A reload is under way.
    const Stages stages = stages_before(*output, settings->stages);
    list.push_back({{"name", status.name},
                    {"kind", std::visit([](const auto& kind) { return kind.name; }, output->kind)},
                    {"active", camera.is_sending(status.name)},
                    {"unredacted", output->unredacted},
                    {"box", stream ? describe_box(stages, stream->size) : Json()},
                    {"url", or_null(with_host(status.url, rtsp_host))},
                    {"encoder", or_null(status.encoder)},
                    {"viewers", status.viewers},
                    {"caps", or_null(status.caps)},
                    {"error", or_null(status.error)}});
  }
  return list;
}

Json describe_stage_times(const Camera& camera) {
  Json list = Json::array();
  for (const auto& [stage, time] : camera.stage_times()) {
    list.push_back({{"name", stage}, {"seconds", seconds_of(time)}});
  }
  return list;
}

Json describe_zones(const std::vector<Zone>& zones, const output::MotionStatus& motion) {
  Json list = Json::array();
  for (const Zone& zone : zones) {
    Json polygon = Json::array();
    for (const auto& [x, y] : zone.polygon) polygon.push_back({x, y});
    const auto found = std::ranges::find(motion.zones, zone.name, &output::ZoneStatus::name);
    const auto status = found != motion.zones.end() ? *found : output::ZoneStatus{};
    list.push_back({{"name", zone.name},
                    {"polygon", polygon},
                    {"min_area", zone.min_area},
                    {"max_area", zone.max_area},
                    {"area", status.area},
                    {"motion", status.has_motion}});
  }
  return list;
}

Json describe(const Camera& camera, const std::string& rtsp_host) {
  const auto settings = camera.settings();
  const SourceMonitor::Status status = camera.status();
  const auto stream = status.stream.value_or(ingest::StreamInfo{});
  const output::MotionStatus motion = camera.motion_status();
  const bool up = status.state == SourceMonitor::State::up;
  return {{"name", camera.name()},
          {"state", to_string(status.state)},
          {"fps", up ? std::round(camera.frame_rate() * 10) / 10 : 0},
          {"latency", up ? Json(seconds_of(camera.latency())) : Json()},
          {"device", camera.processor().name()},
          {"decoder", or_null(stream.decoder)},
          {"codec", or_null(stream.codec)},
          {"width", status.stream ? Json(stream.size.width) : Json()},
          {"height", status.stream ? Json(stream.size.height) : Json()},
          {"box", status.stream ? describe_box(settings->stages, stream.size) : Json()},
          {"views", makes_mask(settings->stages) ? Json::array({"picture", "mask"})
                                                 : Json::array({"picture"})},
          {"last_error", or_null(status.last_error)},
          {"stage_times", up ? describe_stage_times(camera) : Json::array()},
          {"redacts",
           std::ranges::any_of(settings->stages, &StageProperties::hides_something, properties_of)},
          {"mask_trusted", settings->zones.empty() ? Json() : Json(motion.is_mask_trusted)},
          {"zones", describe_zones(settings->zones, motion)},
          {"outputs", describe_outputs(camera, status.stream, rtsp_host)}};
}

/// Errors can quote a file name or a camera's words, which need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string camera_list(const Daemon& daemon, const std::string& host,
                        const std::optional<std::string>& only_camera) {
  const auto rtsp = daemon.config()->rtsp;
  const std::string rtsp_host = rtsp && rtsp->is_any() ? host : "";
  Json list = Json::array();
  for (const auto& camera : daemon.cameras()) {
    if (!only_camera || camera->name() == *only_camera)
      list.push_back(describe(*camera, rtsp_host));
  }
  return text_of(list);
}

std::string event_sink_list(const Daemon& daemon) {
  Json list = Json::array();
  for (const output::EventSinkStatus& sink : daemon.events().sinks()) {
    if (sink.is_configured) list.push_back({{"name", sink.name}, {"error", or_null(sink.error)}});
  }
  return text_of(list);
}

}  // namespace cutwater::daemon
