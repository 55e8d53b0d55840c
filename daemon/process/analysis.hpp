#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/process/plan.hpp"
#include "output/events/camera_events.hpp"
#include "output/events/object_tracker.hpp"

namespace cutwater::daemon {

struct AnalysisOptions {
  std::string camera;  ///< Empty without `--camera`.
  std::vector<Zone> zones;
  bool overwrite = false;
  /// Whether motions and ids carry over from one input to the next.
  bool continuous = false;
  /// Whether several inputs write to one file. Each line then names its input.
  bool is_shared = false;
};

/// Writes the files of `process --events` and `--objects`. Inputs that name the same file share it.
/// A file appears once it is whole. One thread at a time may call it, and any call may throw.
class Analysis {
 public:
  explicit Analysis(AnalysisOptions options);
  ~Analysis();

  void begin_input(const FileJob& job);
  void on_result(const Result& result);
  /// For an input that was read to its end, or as far as it could be.
  void end_input(bool is_damaged);
  void finish();

 private:
  class JsonLines;

  void write(JsonLines& file, std::string json) const;
  void write_events();
  void end_motions();
  void switch_to(std::unique_ptr<JsonLines>& file, const std::optional<std::string>& path) const;

  const AnalysisOptions options_;
  std::vector<output::Event> unwritten_;
  output::EventHub hub_;
  std::optional<output::CameraEvents> events_;
  output::ObjectTracker tracker_;
  std::unique_ptr<JsonLines> event_file_, object_file_;

  std::string input_field_;
  /// Of the present input, in a time that rises through continuous inputs.
  Duration start_{}, end_{};
  std::int64_t frames_ = 0;
};

}  // namespace cutwater::daemon
