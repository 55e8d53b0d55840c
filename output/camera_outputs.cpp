#include "output/camera_outputs.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "core/base/error.hpp"
#include "output/fanout/branch.hpp"
#include "output/fanout/source_stream.hpp"
#include "output/fanout/source_tap.hpp"

namespace cutwater::output {
namespace {

struct Output {
  OutputSettings settings;
  std::unique_ptr<Sink> sink;
};

/// The outputs that share a stream of packets.
struct Group {
  bool suits(const OutputSettings& settings) const {
    return settings.encoding == encoding && settings.branch == branch;
  }

  Encoding encoding;
  BranchSettings branch;
  std::list<Output> outputs;
  std::unique_ptr<PacketStream> stream;  // It calls the sinks, so it must be destroyed first.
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
    const OutputSettings& settings = output.settings;
    Branch* branch = settings.encoding.source ? nullptr : &branch_for(settings.branch);
    const std::lock_guard lock(mutex);
    auto group = std::ranges::find_if(groups, [&](const Group& g) { return g.suits(settings); });
    if (group == groups.end()) {
      group = groups.insert(groups.end(), Group{.encoding = settings.encoding,
                                                .branch = settings.branch,
                                                .stream = make_stream(settings.encoding, branch)});
    }
    group->stream->add(*group->outputs.emplace_back(std::move(output)).sink);
  }

  Branch& branch_for(const BranchSettings& settings) {
    const auto found = std::ranges::find(branches, settings, &Branch::settings);
    if (found != branches.end()) return *found;
    const std::lock_guard lock(mutex);
    return branches.emplace_back(settings, device.processor);
  }

  std::unique_ptr<PacketStream> make_stream(const Encoding& encoding, Branch* branch) const {
    if (branch == nullptr) return std::make_unique<SourceStream>();
    auto stream = std::make_unique<EncodedStream>(encoding, device.cuda_device, observer);
    branch->add(*stream);
    return stream;
  }

  /// Null if no such output runs.
  std::pair<const Output*, const PacketStream*> find(const OutputSettings& settings) const {
    for (const Group& group : groups) {
      const auto found = std::ranges::find(group.outputs, settings, &Output::settings);
      if (found != group.outputs.end()) return {&*found, group.stream.get()};
    }
    return {};
  }

  const std::string camera;
  const OutputDevice device;
  OutputObserver& observer;

  /// The thread that starts and stops outputs needs it only to write.
  mutable std::mutex mutex;
  std::vector<OutputSettings> as_written;
  CameraState state;

  std::list<Group> groups;
  std::list<Branch> branches;  // They call the streams, so they must be destroyed first.
  SourceTap source_tap;

  std::list<Group> stopped_groups;
  std::list<Output> stopped_outputs;
  std::list<Branch> stopped_branches;
};

CameraOutputs::CameraOutputs(const std::string& camera, const std::vector<OutputSettings>& outputs,
                             const OutputDevice& device, RtspServer* server,
                             OutputObserver& observer)
    : parts_(new Parts{camera, device, observer}) {
  start(outputs, server);
}

CameraOutputs::~CameraOutputs() { stop(); }

Wanted CameraOutputs::wanted() const {
  Wanted wanted;
  const std::lock_guard lock(parts_->mutex);
  for (const Branch& branch : parts_->branches) branch.add_wanted(wanted);
  return wanted;
}

void CameraOutputs::on_result(const Result& result) {
  const std::lock_guard lock(parts_->mutex);
  for (Branch& branch : parts_->branches) branch.offer(result, parts_->state);
}

bool CameraOutputs::wants_source_frames() const { return parts_->source_tap.tap()->has_requests(); }

void CameraOutputs::on_source_frame(const Frame& frame) {
  const std::lock_guard lock(parts_->mutex);
  if (parts_->device.processor) parts_->source_tap.offer(frame, *parts_->device.processor);
}

void CameraOutputs::on_audio_format(std::shared_ptr<const StreamFormat> format) {
  const std::lock_guard lock(parts_->mutex);
  // Outputs keep a sound track once they have one, since they would have to start anew without it.
  if (format) parts_->state.audio_format = std::move(format);
}

void CameraOutputs::on_packet(Packet packet) {
  if (packet.track == Track::audio) {
    on_audio_format(packet.format);
    packet.keyframe = false;  // Outputs start and cut only at the keyframes of the video.
  }
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups) group.stream->on_source_packet(packet, parts_->state);
}

void CameraOutputs::on_camera_down() {
  on_no_pictures();
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups) group.stream->on_source_down();
}

void CameraOutputs::on_no_pictures() {
  const std::lock_guard lock(parts_->mutex);
  for (Branch& branch : parts_->branches) branch.on_no_pictures();
}

void CameraOutputs::on_stages_changed() {
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups)
    group.stream->sinks().for_each([](Sink& sink) { sink.on_stages_changed(); });
  for (const Branch& branch : parts_->branches) branch.tap()->skip_frames_on_their_way();
}

void CameraOutputs::set_motion(ZoneBits zones) {
  const std::lock_guard lock(parts_->mutex);
  parts_->state.motion = zones;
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

std::shared_ptr<PictureTap> CameraOutputs::tap_of(const OutputSettings& output) const {
  const std::lock_guard lock(parts_->mutex);
  if (parts_->find(output).first == nullptr) return nullptr;
  if (output.encoding.source) return parts_->source_tap.tap();
  return std::ranges::find(parts_->branches, output.branch, &Branch::settings)->tap();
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
    // The camera's own packets are kept for the outputs that follow, which cannot ask for a
    // keyframe.
    const bool is_needed =
        group.encoding.source &&
        std::ranges::any_of(kept, [&](const OutputSettings& next) { return group.suits(next); });
    if (!is_needed && std::ranges::all_of(group.outputs, goes)) {
      for (Branch& branch : parts_->branches) branch.remove(*group.stream);
      group.stream->stop();
      parts_->stopped_groups.push_back(std::move(group));
      continue;
    }
    for (Output& output : group.outputs) {
      if (!goes(output)) continue;
      group.stream->await_replacements(true);
      group.stream->sinks().remove(*output.sink);
      parts_->stopped_outputs.push_back(std::move(output));
    }
    std::erase_if(group.outputs, [](const Output& output) { return !output.sink; });
  }
  std::erase_if(parts_->groups, [](const Group& group) { return !group.stream; });
  for (auto next = parts_->branches.begin(); next != parts_->branches.end();) {
    const auto branch = next++;
    auto& stopped = parts_->stopped_branches;
    if (branch->is_empty()) stopped.splice(stopped.end(), parts_->branches, branch);
  }
}

void CameraOutputs::wait_for_stopped() {
  parts_->stopped_branches.clear();
  parts_->stopped_groups.clear();
  parts_->stopped_outputs.clear();
}

void CameraOutputs::start(const std::vector<OutputSettings>& outputs, RtspServer* server) {
  for (const OutputSettings& settings : outputs) {
    if (parts_->find(settings).first == nullptr) parts_->add(parts_->make(settings, server));
  }
  const std::lock_guard lock(parts_->mutex);
  for (const Group& group : parts_->groups) group.stream->await_replacements(false);
  parts_->as_written = outputs;
}

}  // namespace cutwater::output
