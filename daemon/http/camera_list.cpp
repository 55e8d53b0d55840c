#include "daemon/http/camera_list.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "daemon/run/daemon.hpp"

namespace cutwater::daemon {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe_outputs(const Camera& camera) {
  Json list = Json::array();
  for (const output::OutputStatus& status : camera.output_status()) {
    list.push_back({{"name", status.name},
                    {"url", or_null(status.url)},
                    {"encoder", or_null(status.encoder)},
                    {"viewers", status.viewers},
                    {"caps", or_null(status.caps)},
                    {"error", or_null(status.error)}});
  }
  return list;
}

Json describe(const Camera& camera) {
  const Connection::Status status = camera.status();
  const auto stream = status.stream.value_or(ingest::StreamInfo{});
  const bool up = status.state == Connection::State::up;
  return {{"name", camera.name()},
          {"state", to_string(status.state)},
          {"fps", up ? std::round(camera.frame_rate() * 10) / 10 : 0},
          {"device", camera.processor().name()},
          {"decoder", or_null(stream.decoder)},
          {"codec", or_null(stream.codec)},
          {"width", status.stream ? Json(stream.size.width) : Json()},
          {"height", status.stream ? Json(stream.size.height) : Json()},
          {"last_error", or_null(status.last_error)},
          {"outputs", describe_outputs(camera)}};
}

}  // namespace

std::string camera_list(const Daemon& daemon) {
  Json list = Json::array();
  for (const auto& camera : daemon.cameras()) list.push_back(describe(*camera));
  // Errors can quote a file name or a camera's words, which need not be UTF-8.
  return list.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cutwater::daemon
