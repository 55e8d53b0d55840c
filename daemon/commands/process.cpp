#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "daemon/commands/command_line.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/process/plan.hpp"
#include "daemon/process/process_file.hpp"
#include "daemon/system/load_balancer.hpp"
#include "daemon/system/signals.hpp"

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

/// One bad input does not stop the rest.
int process_all(const std::vector<FileJob>& jobs, const Recipe& recipe, Processor& processor,
                const std::stop_token& stop) {
  int status = exit_done;
  std::size_t failed = 0;
  for (const FileJob& job : jobs) {
    try {
      process_file(job, recipe, processor, stop);
    } catch (const Error& error) {
      const bool lost = dynamic_cast<const DeviceLost*>(&error) || processor.fatal_error();
      if (jobs.size() == 1 || lost || stop.stop_requested()) throw;
      log::error("{}", error.what());
      status = std::max(status, dynamic_cast<const UsageError*>(&error) ? exit_usage : exit_failed);
      ++failed;
    }
  }
  if (failed > 0) log::error("{} of {} inputs failed", failed, jobs.size());
  return status;
}

}  // namespace

int process_command(const ProcessArguments& arguments) {
  if (arguments.inputs.empty() || arguments.output.empty()) {
    throw UsageError("process needs an INPUT and -o OUTPUT; see --help");
  }
  Recipe recipe{.stages = read_stages(arguments.stages),
                .overwrite = arguments.overwrite,
                .inputs = InputFiles(arguments.inputs)};
  recipe.view = read_view(arguments.view, recipe.stages);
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
  const auto processor = make_processor(LoadBalancer(shard.rank_on_host).place(device));
  return process_all(jobs, recipe, *processor, signals.token());
}

}  // namespace cutwater::daemon
