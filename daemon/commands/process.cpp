#include <algorithm>
#include <future>

#include "core/base/error.hpp"
#include "daemon/commands/command_line.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/process/batch.hpp"
#include "daemon/system/load_balancer.hpp"
#include "daemon/system/signals.hpp"
#include "output/file/file_writer.hpp"

namespace cutwater::daemon {
namespace {

View read_view(const std::optional<Setting>& flag, const Stages& stages) {
  if (!flag) return View::picture;
  const auto view = flag->choice<View>({{"picture", View::picture}, {"mask", View::mask}});
  if (view == View::mask && !makes_mask(stages)) flag->fail("mask needs --stage graphcut");
  return view;
}

IfExists if_exists(const ProcessArguments& arguments) {
  if (arguments.overwrite) return IfExists::overwrite;
  return arguments.skip_existing ? IfExists::skip : IfExists::refuse;
}

AudioChoice read_audio(const ProcessArguments& arguments, const Stages& stages) {
  const bool can_hold = !arguments.output.empty() && output::is_h264_target(arguments.output);
  if (arguments.audio) {
    const bool keep = arguments.audio->choice<bool>({{"keep", true}, {"drop", false}});
    if (keep && !can_hold) arguments.audio->fail("only .mp4 and .mkv outputs can hold sound");
    return {keep};
  }
  if (arguments.output.empty() || arguments.output == "null") return {};
  if (!can_hold) return {.why_dropped = "since only .mp4 and .mkv outputs can hold it"};
  if (std::ranges::none_of(stages, &StageProperties::hides_something, properties_of)) return {true};
  return {.why_dropped = "since a stage hides something; add --audio keep to keep it"};
}

output::Encoding read_encoding(const ProcessArguments& arguments, const Stages& stages) {
  output::Encoding encoding{.view = read_view(arguments.view, stages), .keyframe_interval = {}};
  const output::EncoderSettings& flags = arguments.encoder;
  for (const auto& flag : {flags.encoder, flags.bitrate, flags.qp, flags.keyframe_interval}) {
    if (flag && !output::is_h264_target(arguments.output))
      flag->fail("applies only to .mp4 and .mkv outputs");
  }
  flags.apply_to(encoding);
  // Unlike x264 and NVENC, the builtin encoder places no keyframes by itself.
  if (encoding.encoder == output::EncoderChoice::builtin && !encoding.keyframe_interval) {
    encoding.keyframe_interval = output::default_keyframe_interval;
  }
  return encoding;
}

/// The stages and zones to use, from a config's camera or from `--stage`.
CameraSettings read_camera(const ProcessArguments& arguments,
                           std::optional<std::filesystem::path>& person_model) {
  if (!arguments.config) {
    const Stages stages = read_stages(arguments.stages);
    return {.stages = stages, .zones = makes_mask(stages) ? default_zones() : std::vector<Zone>{}};
  }
  const Config config = read_config(Setting::load(*arguments.config));
  person_model = config.person_model;
  std::vector<std::string_view> names(config.cameras.size());
  std::ranges::transform(config.cameras, names.begin(), &CameraSettings::name);
  return config.cameras[arguments.camera->one_of(names)];
}

/// The camera's stages, and for `--events` the one that measures its zones.
Stages stages_for(const CameraSettings& camera, const FileJob& targets) {
  Stages stages = camera.stages;
  if (targets.objects &&
      std::ranges::none_of(stages, &StageProperties::lists_objects, properties_of)) {
    throw UsageError("--objects needs an `objects` stage, after `graphcut`");
  }
  if (!targets.events) return stages;
  if (camera.zones.empty()) throw UsageError("--events needs a `graphcut` stage");
  return with_zones(stages, camera.zones);
}

/// The camera's `graphcut` also serves its outputs' stages, and so needs whatever they do.
Stages with_branches(const CameraSettings& camera) {
  Stages stages = camera.stages;
  for (const auto& output : camera.outputs) {
    stages.insert(stages.end(), output.branch.stages.begin(), output.branch.stages.end());
  }
  return stages;
}

/// An input that waits for the person detector holds a lane, so each gets one. More than
/// `most_waiting` inputs would only queue for the detector's threads.
std::unique_ptr<Processor> processor_for(Device device, const Stages& stages, int inputs_at_once) {
  constexpr int most_waiting = 16;
  if (!device || !finds_people(stages)) return make_processor(device);
  return gpu::make_processor(*device, std::min(inputs_at_once, most_waiting) + 1);
}

}  // namespace

int process_command(const ProcessArguments& arguments) {
  if (arguments.inputs.empty() ||
      (arguments.output.empty() && !arguments.events && !arguments.objects)) {
    throw UsageError("process needs an INPUT and -o OUTPUT; see --help");
  }
  const FileJob targets{.output = arguments.output.empty() ? "null" : arguments.output,
                        .events = arguments.events,
                        .objects = arguments.objects};
  std::optional<std::filesystem::path> person_model;
  const CameraSettings camera = read_camera(arguments, person_model);
  ProcessSettings processing{.stages = stages_for(camera, targets),
                             .overwrite = arguments.overwrite,
                             .inputs = InputFiles(arguments.inputs),
                             .continuous = arguments.continuous};
  processing.analysis = {camera.name, camera.zones, arguments.overwrite, arguments.continuous,
                         arguments.inputs.size() > 1 && shares_a_file(targets)};
  processing.encoding = read_encoding(arguments, processing.stages);
  processing.audio = read_audio(arguments, processing.stages);
  const int at_once = arguments.jobs ? arguments.jobs->integer(1, 256) : default_jobs();
  const auto device = arguments.device ? DeviceChoice::read(*arguments.device) : DeviceChoice{};
  const Shard shard = arguments.shard ? Shard::read(*arguments.shard) : Shard{};
  const auto jobs = plan_jobs(arguments.inputs, targets, if_exists(arguments), shard);
  if (jobs.empty()) return exit_done;

  const StopSignals signals;
  // A reader that never empties our pipe must not make the process immune to signals.
  std::optional<ExitDeadline> deadline;
  const std::stop_callback on_signal(signals.token(), [&] {
    deadline.emplace(Clock::now() + std::chrono::seconds(10), exit_failed);
  });
  // The detector loads while the GPU starts.
  auto services =
      std::async(std::launch::async, services_for_files, with_branches(camera), person_model);
  const auto processor =
      processor_for(LoadBalancer(shard.rank_on_host).place(device), processing.stages,
                    std::min(at_once, static_cast<int>(jobs.size())));
  processing.services = services.get();
  return process_batch(jobs, at_once, processing, *processor, signals.token());
}

}  // namespace cutwater::daemon
