#include "output/camera_outputs.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "core/base/error.hpp"
#include "output/fanout/encoded_stream.hpp"

namespace cutwater::output {
namespace {

struct Output {
  OutputSettings settings;
  std::unique_ptr<Sink> sink;
};

/// The outputs that share an encoder.
struct Group {
  Encoding encoding;
  std::list<Output> outputs;
  std::unique_ptr<EncodedStream> stream;  // It calls the sinks, so it must be destroyed first.
};

}  // namespace

struct CameraOutputs::Parts {
  Output make(const OutputSettings& settings, RtspServer* server) const {
    if (settings.uses_rtsp_server() && server == nullptr) {
      throw Error(fmt::format("the output {} needs the RTSP server", settings.name));
    }
    const SinkContext context{camera, settings, server,
                              std::make_shared<OutputReporter>(camera, settings.name, observer)};
    return {settings,
            std::visit([&](const auto& kind) { return kind.open(context); }, settings.kind)};
  }

  void add(Output output) {
    const Encoding encoding = output.settings.encoding;
    const auto group = std::ranges::find(groups, encoding, &Group::encoding);
    if (group != groups.end()) {
      const std::lock_guard lock(mutex);
      group->stream->sinks().add(*group->outputs.emplace_back(std::move(output)).sink);
      return;
    }
    Group made{encoding};
    Sink& sink = *made.outputs.emplace_back(std::move(output)).sink;
    made.stream = std::make_unique<EncodedStream>(encoding, cuda_device, observer);
    made.stream->sinks().add(sink);
    const std::lock_guard lock(mutex);
    groups.push_back(std::move(made));
  }

  /// Null if no such output runs.
  std::pair<const Output*, const EncodedStream*> find(const OutputSettings& settings) const {
    for (const Group& group : groups) {
      const auto found = std::ranges::find(group.outputs, settings, &Output::settings);
      if (found != group.outputs.end()) return {&*found, group.stream.get()};
    }
    return {};
  }

  const std::string camera;
  const std::optional<int> cuda_device;
  OutputObserver& observer;

  /// The thread that starts and stops outputs needs it only to write.
  mutable std::mutex mutex;
  std::vector<OutputSettings> as_written;
  std::list<Group> groups;
  ZoneBits motion = 0;

  std::list<Group> stopped_groups;
  std::list<Output> stopped_outputs;
};

CameraOutputs::CameraOutputs(const std::string& camera, const std::vector<OutputSettings>& outputs,
                             std::optional<int> cuda_device, RtspServer* server,
                             OutputObserver& observer)
    : parts_(new Parts{camera, cuda_device, observer}) {
  start(outputs, server);
}

CameraOutputs::~CameraOutputs() { stop(); }

Wanted CameraOutputs::wanted() const {
  Wanted wanted;
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups) group.stream->add_wanted(wanted);
  return wanted;
}

void CameraOutputs::on_result(const Result& result) {
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups) group.stream->offer(result, parts_->motion);
}

void CameraOutputs::on_camera_down() {
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups) group.stream->on_camera_down();
}

void CameraOutputs::set_motion(ZoneBits zones) {
  const std::lock_guard lock(parts_->mutex);
  parts_->motion = zones;
}

std::vector<OutputStatus> CameraOutputs::status() const {
  std::vector<OutputStatus> all;
  const std::lock_guard lock(parts_->mutex);
  for (const OutputSettings& settings : parts_->as_written) {
    const auto [output, stream] = parts_->find(settings);
    if (output == nullptr) continue;
    all.push_back({.name = settings.name,
                   .encoder = std::string(stream->encoder_name()),
                   .error = output->sink->reporter().error()});
    output->sink->describe(all.back());
  }
  return all;
}

void CameraOutputs::stop() {
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups) group.stream->stop();
}

void CameraOutputs::stop_all_but(const std::vector<OutputSettings>& kept) {
  const auto goes = [&](const Output& output) {
    return std::ranges::find(kept, output.settings) == kept.end();
  };
  const std::lock_guard lock(parts_->mutex);
  for (Group& group : parts_->groups) {
    if (std::ranges::all_of(group.outputs, goes)) {
      group.stream->stop();
      parts_->stopped_groups.push_back(std::move(group));
      continue;
    }
    for (Output& output : group.outputs) {
      if (!goes(output)) continue;
      group.stream->sinks().remove(*output.sink);
      parts_->stopped_outputs.push_back(std::move(output));
    }
    std::erase_if(group.outputs, [](const Output& output) { return !output.sink; });
  }
  std::erase_if(parts_->groups, [](const Group& group) { return !group.stream; });
}

void CameraOutputs::wait_for_stopped() {
  parts_->stopped_groups.clear();
  parts_->stopped_outputs.clear();
}

void CameraOutputs::start(const std::vector<OutputSettings>& outputs, RtspServer* server) {
  for (const OutputSettings& settings : outputs) {
    if (parts_->find(settings).first == nullptr) parts_->add(parts_->make(settings, server));
  }
  const std::lock_guard lock(parts_->mutex);
  parts_->as_written = outputs;
}

}  // namespace cutwater::output
