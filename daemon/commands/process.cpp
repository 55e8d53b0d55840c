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

}  // namespace

int process_command(const ProcessArguments& arguments) {
  if (arguments.inputs.empty() || arguments.output.empty()) {
    throw UsageError("process needs an INPUT and -o OUTPUT; see --help");
  }
  Recipe recipe{.stages = read_stages(arguments.stages),
                .overwrite = arguments.overwrite,
                .inputs = InputFiles(arguments.inputs),
                .continuous = arguments.continuous};
  recipe.encoding = read_encoding(arguments, recipe.stages);
  const int at_once = arguments.jobs ? arguments.jobs->integer(1, 256) : default_jobs();
  const auto device = arguments.device ? DeviceChoice::read(*arguments.device) : DeviceChoice{};
  const Shard shard = arguments.shard ? Shard::read(*arguments.shard) : Shard{};
  const auto jobs = plan_jobs(arguments.inputs, arguments.output, if_exists(arguments), shard);
  if (jobs.empty()) return exit_done;

  const StopSignals signals;
  // A reader that never empties our pipe must not make the process immune to signals.
  std::optional<ExitDeadline> deadline;
  const std::stop_callback on_signal(signals.token(), [&] {
    deadline.emplace(Clock::now() + std::chrono::seconds(10), exit_failed);
  });
  recipe.services = services_for_files(recipe.stages);
  const auto processor = make_processor(LoadBalancer(shard.rank_on_host).place(device));
  return process_batch(jobs, at_once, recipe, *processor, signals.token());
}

}  // namespace cutwater::daemon
