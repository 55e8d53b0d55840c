#include "daemon/process/analysis.hpp"

#include <utility>

#include <nlohmann/json.hpp>

#include "core/base/atomic_file.hpp"
#include "output/file/file_writer.hpp"

namespace cutwater::daemon {

/// A file under a temporary name, or standard output for `-`.
class Analysis::JsonLines {
 public:
  JsonLines(std::string path, bool overwrite)
      : path_(std::move(path)),
        target_(path_ == "-" ? nullptr : std::make_unique<AtomicFile>(path_, overwrite)),
        file_(target_ ? target_->open() : File::standard_output()) {}

  const std::string& path() const { return path_; }
  void write(const std::string& json) { file_.append(json + '\n'); }

  void begin_input() { ++unfinished_inputs_; }
  void end_input(bool is_damaged) {
    has_content_ = true;
    if (!is_damaged) --unfinished_inputs_;
  }

  /// With anything missing it gets a name that `--skip-existing` does not take for done.
  void publish() {
    if (!target_ || !has_content_) return;
    if (unfinished_inputs_ > 0) target_->retarget(output::partial_name(path_));
    target_->publish();
  }

 private:
  std::string path_;
  std::unique_ptr<AtomicFile> target_;
  File file_;
  int unfinished_inputs_ = 0;
  bool has_content_ = false;
};

Analysis::Analysis(AnalysisOptions options)
    : options_(std::move(options)),
      hub_({}, [this](const output::Event& event) { unwritten_.push_back(event); }) {}

Analysis::~Analysis() = default;

void Analysis::begin_input(const FileJob& job) {
  if (!options_.continuous) {
    end_motions();
    tracker_ = {};
  }
  switch_to(event_file_, job.events);
  switch_to(object_file_, job.objects);
  if (event_file_ && !events_) events_.emplace(options_.camera, options_.zones, hub_);
  if (options_.is_shared) {
    // A file's name need not be UTF-8.
    input_field_ =
        R"("input":)" +
        nlohmann::json(job.input).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
        ',';
  }
  start_ = options_.continuous ? end_ : Duration{};
  frames_ = 0;
}

void Analysis::switch_to(std::unique_ptr<JsonLines>& file,
                         const std::optional<std::string>& path) const {
  // An input that is tried again starts its own file afresh.
  if (file && file->path() == path && !options_.is_shared && !options_.continuous) file.reset();
  if (file && file->path() != path) std::exchange(file, nullptr)->publish();
  if (!path) return;
  if (!file) file = std::make_unique<JsonLines>(*path, options_.overwrite);
  file->begin_input();
}

void Analysis::on_result(const Result& result) {
  if (!events_ && !object_file_) return;
  ++frames_;
  Result shifted = result;
  shifted.timing.time += start_;
  end_ = shifted.timing.time + from_seconds(1 / result.timing.frame_rate.value());
  if (events_) events_->on_result(shifted);
  write_events();
  if (!object_file_) return;
  output::FrameObjects objects = tracker_.update(shifted.timing, result.components.value());
  objects.timing.time -= start_;
  objects.frame = frames_;
  write(*object_file_, to_json(objects, output::TimeField::offset));
}

void Analysis::end_input(bool is_damaged) {
  for (JsonLines* file : {event_file_.get(), object_file_.get()}) {
    if (file != nullptr) file->end_input(is_damaged);
  }
  if (!options_.continuous && !options_.is_shared) finish();
}

void Analysis::finish() {
  end_motions();
  switch_to(event_file_, std::nullopt);
  switch_to(object_file_, std::nullopt);
}

void Analysis::end_motions() {
  events_.reset();
  write_events();
}

void Analysis::write_events() {
  for (output::Event& event : std::exchange(unwritten_, {})) {
    event.stream_time -= start_;
    if (event_file_) write(*event_file_, to_json(event, output::TimeField::offset));
  }
}

void Analysis::write(JsonLines& file, std::string json) const {
  file.write(json.insert(1, input_field_));
}

}  // namespace cutwater::daemon
