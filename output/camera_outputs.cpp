#include "output/camera_outputs.hpp"

#include <algorithm>
#include <atomic>

#include "core/error.hpp"
#include "output/feed.hpp"
#include "output/pusher.hpp"
#include "output/record/recorder.hpp"
#include "output/rtsp/rtsp_sink.hpp"
#include "output/shm_sink.hpp"

namespace cutwater::output {
namespace {

struct SinkMaker {
  const std::string& camera;
  const OutputSettings& output;
  RtspServer* server;
  std::shared_ptr<Reporter> reporter;

  std::unique_ptr<Sink> operator()(const Rtsp& rtsp) const {
    if (server == nullptr) throw Error("an rtsp output needs the RTSP server");
    return make_rtsp_sink(rtsp, output.encoding.codec, server->mounts(), reporter);
  }

  std::unique_ptr<Sink> operator()(const Record& record) const {
    return make_recorder(record, segment_prefix(camera, output.name), reporter);
  }

  std::unique_ptr<Sink> operator()(const Push& push) const { return make_pusher(push, reporter); }
  std::unique_ptr<Sink> operator()(const Shm& shm) const { return make_shm_sink(shm, reporter); }
};

}  // namespace

struct CameraOutputs::Parts {
  struct Output {
    std::unique_ptr<Sink> sink;
    const Feed* feed = nullptr;
  };

  std::vector<Output> outputs;
  std::vector<std::unique_ptr<Feed>> feeds;  // They call the sinks, so they go first.
  std::atomic<bool> motion = false;
};

CameraOutputs::CameraOutputs(const std::string& camera, const std::vector<OutputSettings>& outputs,
                             std::optional<int> cuda_device, RtspServer* server,
                             OutputObserver& observer)
    : parts_(std::make_unique<Parts>()) {
  for (const OutputSettings& output : outputs) {
    const SinkMaker maker{camera, output, server,
                          std::make_shared<Reporter>(camera, output.name, observer)};
    parts_->outputs.push_back({std::visit(maker, output.kind)});
  }
  for (std::size_t first = 0; first < outputs.size(); ++first) {
    if (parts_->outputs[first].feed != nullptr) continue;
    const Encoding& encoding = outputs[first].encoding;
    std::vector<Sink*> sinks;
    for (std::size_t i = first; i < outputs.size(); ++i) {
      if (outputs[i].encoding == encoding) sinks.push_back(parts_->outputs[i].sink.get());
    }
    parts_->feeds.push_back(std::make_unique<Feed>(encoding, cuda_device, sinks, observer));
    for (Parts::Output& output : parts_->outputs) {
      if (std::ranges::count(sinks, output.sink.get()) > 0)
        output.feed = parts_->feeds.back().get();
    }
  }
}

CameraOutputs::~CameraOutputs() { stop(); }

Wanted CameraOutputs::wanted() const {
  Wanted wanted;
  for (const auto& feed : parts_->feeds) feed->add_wanted(wanted);
  return wanted;
}

void CameraOutputs::on_result(const Result& result) {
  for (const auto& feed : parts_->feeds) feed->offer(result, parts_->motion);
}

void CameraOutputs::on_camera_down() {
  for (const auto& feed : parts_->feeds) feed->on_camera_down();
}

void CameraOutputs::set_motion(bool moving) { parts_->motion = moving; }

std::vector<OutputStatus> CameraOutputs::status() const {
  std::vector<OutputStatus> all;
  for (const auto& [sink, feed] : parts_->outputs) {
    all.push_back({.name = sink->reporter().output(),
                   .encoder = std::string(feed->encoder_name()),
                   .error = sink->reporter().error()});
    sink->describe(all.back());
  }
  return all;
}

void CameraOutputs::stop() {
  for (const auto& feed : parts_->feeds) feed->stop();
}

}  // namespace cutwater::output
