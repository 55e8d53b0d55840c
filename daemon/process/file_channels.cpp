#include "daemon/process/file_channels.hpp"

#include <utility>

#include "stages/privacy/people/look_queue.hpp"

namespace cutwater::daemon {

class FileChannels::Input final : public Channel {
 public:
  explicit Input(FileChannels& owner) : owner_(owner) {}

  ~Input() override {
    if (owner_.continuous_) {
      owner_.channel_->flush();
      owner_.start_ = owner_.end_;
    } else {
      owner_.channel_.reset();
    }
  }

  void submit(Frame frame) override {
    frame.timing.time += owner_.start_;
    owner_.end_ = frame.timing.time + from_seconds(1 / frame.timing.frame_rate.value());
    owner_.channel_->submit(std::move(frame));
  }

  void flush() override { owner_.channel_->flush(); }
  void set_stages(const Stages& stages) override { owner_.channel_->set_stages(stages); }
  std::size_t waiting() const override { return owner_.channel_->waiting(); }

 private:
  FileChannels& owner_;
};

StepServices services_for_files(const Stages& stages,
                                const std::optional<std::filesystem::path>& model) {
  if (!finds_people(stages)) return {};
  return {.looks = std::make_shared<LookQueue>(
              load_person_detector(model.value_or(default_person_model()), /*keeps_memory=*/true),
              LookQueue::Limits::offline())};
}

FileChannels::FileChannels(Processor& processor, Stages stages, StepServices services,
                           bool continuous)
    : processor_(processor),
      stages_(std::move(stages)),
      services_(std::move(services)),
      continuous_(continuous) {}

std::unique_ptr<Channel> FileChannels::open(ResultSink& sink) {
  sink_ = &sink;
  if (!channel_) channel_ = processor_.open(stages_, WhenFull::wait, *this);
  return std::make_unique<Input>(*this);
}

void FileChannels::on_result(const Result& result) {
  Result own = result;
  own.timing.time -= start_;
  sink_->on_result(own);
}

}  // namespace cutwater::daemon
