#include "daemon/process/process_file.hpp"

#include <exception>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "daemon/process/progress.hpp"
#include "ingest/file_reader.hpp"
#include "output/file/file_writer.hpp"

namespace cutwater::daemon {
namespace {

/// Writes results on the processor's worker, and keeps the first failure for the reading thread.
class WritingSink final : public ResultSink {
 public:
  WritingSink(output::FileWriter& writer, Analysis& analysis, std::string input)
      : writer_(writer), analysis_(analysis), wanted_(writer.wanted()), input_(std::move(input)) {}

  Wanted wanted() const override { return wanted_; }

  void on_result(const Result& result) override {
    try {
      throw_if_failed();
      warn_if_unconverged(result);
      writer_.write(result);
      analysis_.on_result(result);
    } catch (...) {
      fail(std::current_exception());
    }
  }

  void on_error(std::string_view message) override {
    fail(std::make_exception_ptr(Error(fmt::format("{}: {}", input_, message))));
  }

  // The channel waits when it is full, so only an error or its own end drops a frame.
  void on_dropped(DropReason /*reason*/) override {}
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  void throw_if_failed() const {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void warn_if_unconverged(const Result& result) {
    for (const Solve& solve : result.solves) {
      if (solve.converged || std::exchange(warned_, true)) continue;
      log::warning("{}: `{}` ended short of its `tolerance`; raise that or `max_iterations`",
                   input_, solve.stage);
    }
  }

  void fail(std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
  }

  output::FileWriter& writer_;
  Analysis& analysis_;
  Wanted wanted_;
  std::string input_;
  bool warned_ = false;
  mutable std::mutex mutex_;
  std::exception_ptr failure_;
};

bool is_one_image(const std::string& output) {
  return output::is_image_target(output) && output.find("{frame}") == std::string::npos;
}

std::unique_ptr<output::FileWriter> open_output(const FileJob& job,
                                                const ProcessSettings& processing,
                                                const ingest::FileReader& reader,
                                                const Processor& processor) {
  if (!reader.info().still && is_one_image(job.output)) {
    throw UsageError(fmt::format(
        "{} is a video, so the name of its images needs {{frame}}, as in 'out/{{frame}}.png'",
        job.input));
  }
  // The plan has checked the output's name, but not those of later frames or of a partial file.
  const auto check_name = [&processing](const std::string& file) {
    processing.inputs.protect_from(file);
  };
  return output::FileWriter::open(
      {job.output, processing.encoding, processing.overwrite, processor.cuda_device(), check_name,
       processing.audio.keep ? reader.audio_format() : nullptr, reader.info().creation_time});
}

/// The next frame. At the end of a damaged input, `damage` is set to the reader's words for it.
std::optional<Frame> next_frame(ingest::FileReader& reader, std::optional<std::string>& damage) {
  try {
    return reader.next();
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    damage = error.what();
    return std::nullopt;
  }
}

/// Keeps the frames of a damaged input, under a name that `--skip-existing` does not take for done.
void finish_partial(output::FileWriter& writer, const FileJob& job) {
  try {
    writer.finish(true);
    if (!output::finished_file(job.output)) return;
    log::warning("what could be read of {} is in {}", job.input, output::partial_name(job.output));
  } catch (const UsageError& refusal) {
    log::warning("{}", refusal.what());
  }
}

}  // namespace

void process_file(const FileJob& job, const ProcessSettings& processing, Processor& processor,
                  FileChannels& channels, Analysis& analysis, const std::stop_token& stop) {
  // First, so that a file of results that is shared knows of an input that cannot be opened.
  analysis.begin_input(job);
  ingest::FileReader reader(
      job.input, {processor.host_allocator(), processor.cuda_device()},
      {.stop = stop,
       .still_wanted = is_one_image(job.output),
       .audio = processing.audio.keep || !processing.audio.why_dropped.empty()});
  if (!processing.audio.keep && reader.audio_format()) {
    static std::once_flag said;
    std::call_once(said,
                   [&] { log::info("the sound is dropped, {}", processing.audio.why_dropped); });
  }
  const auto writer = open_output(job, processing, reader, processor);
  WritingSink sink(*writer, analysis, job.input);
  const auto channel = channels.open(sink);
  Progress progress(job.input, reader.info().frames);

  const auto pass_on_audio = [&] {
    const std::vector<Packet> packets = reader.take_audio();
    if (processing.audio.keep) writer->add_audio(packets);
  };
  std::optional<std::string> damage;
  while (auto frame = next_frame(reader, damage)) {
    if (stop.stop_requested()) break;
    sink.throw_if_failed();
    pass_on_audio();
    channel->submit(std::move(*frame));
    progress.count_frame();
  }
  if (stop.stop_requested()) {
    throw Error(fmt::format("interrupted; {} was not finished", job.output));
  }
  pass_on_audio();
  channel->flush();
  sink.throw_if_failed();
  damage ? finish_partial(*writer, job) : writer->finish();
  analysis.end_input(damage.has_value());
  if (damage) throw Error(*damage);
}

}  // namespace cutwater::daemon
