#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "pipeline/processor.hpp"

namespace cutwater::daemon {

/// The person detector, if the stages need it. Throws a UsageError if it cannot be loaded.
/// Without `model` it is the one that comes with the program.
StepServices services_for_files(const Stages& stages,
                                const std::optional<std::filesystem::path>& model);

/// Gives each input of `process` its channel. It must outlive them, and one is open at a time.
class FileChannels final : private ResultSink {
 public:
  /// With `continuous`, the inputs are one recording: what the stages learn carries over.
  FileChannels(Processor& processor, Stages stages, StepServices services, bool continuous);

  /// Times count from the start of the input, both in its frames and in the results for `sink`.
  std::unique_ptr<Channel> open(ResultSink& sink);

 private:
  class Input;

  Wanted wanted() const override { return sink_->wanted(); }
  StepServices services() const override { return services_; }
  void on_result(const Result& result) override;
  void on_dropped(DropReason reason) override { sink_->on_dropped(reason); }
  void on_error(std::string_view message) override { sink_->on_error(message); }
  void on_stage_time(std::string_view stage, Duration duration) override {
    sink_->on_stage_time(stage, duration);
  }

  Processor& processor_;
  const Stages stages_;
  const StepServices services_;
  const bool continuous_;
  ResultSink* sink_ = nullptr;
  Duration start_{}, end_{};  ///< Of the open input, in the stages' time.
  std::unique_ptr<Channel> channel_;
};

}  // namespace cutwater::daemon
