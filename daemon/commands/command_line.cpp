#include "daemon/commands/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/text.hpp"
#include "daemon/commands/commands.hpp"

namespace cutwater::daemon {
namespace {

/// A flag whose value is read by the code that reads the same setting in a config.
CLI::Option* add_setting(CLI::App& command, const std::string& flag, std::optional<Setting>& value,
                         const std::string& form, const std::string& help) {
  const auto store = [&value, flag](const std::string& text) {
    value = Setting::argument(text, flag);
  };
  return command.add_option_function<std::string>(flag, store, help)->type_name(form);
}

CLI::Option* add_stages(CLI::App& command, std::vector<Setting>& stages) {
  const auto store = [&stages](const std::vector<std::string>& items) {
    for (const std::string& yaml : items) {
      stages.push_back(Setting::parse_argument(
          yaml, items.size() == 1 ? "--stage" : fmt::format("--stage {}", stages.size() + 1)));
    }
  };
  return command
      .add_option_function<std::vector<std::string>>(
          "--stage", store,
          "A stage as in a config: sobel, or 'median: {size: 5}'. Repeat for more")
      ->type_name("STAGE")
      ->allow_extra_args(false);
}

void add_device(CLI::App& command, std::optional<Setting>& device) {
  add_setting(command, "--device", device, "DEVICE", "auto (the default), cpu, cuda or cuda:N");
}

CLI::Option* add_shard(CLI::App& command, std::optional<Setting>& shard, std::string_view of) {
  return add_setting(command, "--shard", shard, "I/N",
                     fmt::format("Take share I (from 0) of N of the {}; auto or auto/N asks the "
                                 "scheduler",
                                 of));
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* run = app.add_subcommand("run", "Process cameras until stopped");
  auto* source = run->add_option("SOURCE", arguments.source,
                                 "A URL, a file or /dev/videoN, served over RTSP as \"camera\"")
                     ->type_name("");
  auto* config = run->add_option("--config", arguments.config, "The cameras to run, in YAML")
                     ->type_name("FILE")
                     ->excludes(source);
  add_stages(*run, arguments.stages)->excludes(config);
  add_device(*run, arguments.overrides.device);
  add_setting(*run, "--http-listen", arguments.overrides.http_listen, "IP:PORT",
              "Where metrics and the API are served (127.0.0.1:9780)");
  add_setting(*run, "--rtsp-listen", arguments.overrides.rtsp_listen, "IP:PORT",
              "Where streams are served (127.0.0.1:8554)");
  add_shard(*run, arguments.shard, "cameras")->needs(config);
  return run;
}

void add_encoder_flags(CLI::App& command, output::EncoderSettings& flags) {
  add_setting(command, "--encoder", flags.encoder, "ENCODER",
              "auto (the default), nvenc, builtin or software");
  add_setting(command, "--qp", flags.qp, "N", "A constant H.264 quantiser, from 0 to 51");
  add_setting(command, "--bitrate", flags.bitrate, "RATE", "Bits a second, such as 4M");
  add_setting(command, "--keyframe-interval", flags.keyframe_interval, "TIME",
              "The time between keyframes, such as 2s");
}

CLI::App* add_process(CLI::App& app, ProcessArguments& arguments) {
  CLI::App* process = app.add_subcommand("process", "Process files as fast as possible");
  process->add_option("INPUT", arguments.inputs, "Videos or images; - is standard input")
      ->type_name("");
  process
      ->add_option("-o,--output", arguments.output,
                   "A .mp4, .mkv, .y4m, .png or .jpg file, - or null. {name} stands for the "
                   "input's stem, {frame} for an image's number")
      ->type_name("OUTPUT");
  auto* stages = add_stages(*process, arguments.stages);
  auto* config = process->add_option("--config", arguments.config, "A config, for --camera")
                     ->type_name("FILE")
                     ->excludes(stages);
  config->needs(add_setting(*process, "--camera", arguments.camera, "NAME",
                            "Take this camera's stages and zones from the config")
                    ->needs(config));
  process->add_option("--events", arguments.events, "Write motion events as JSON lines, or to -")
      ->type_name("FILE");
  process->add_option("--objects", arguments.objects, "Write each frame's objects likewise")
      ->type_name("FILE");
  add_setting(*process, "--view", arguments.view, "VIEW", "picture (the default) or mask");
  add_encoder_flags(*process, arguments.encoder);
  add_setting(*process, "--audio", arguments.audio, "CHOICE",
              "keep or drop; kept unless a stage hides something");
  add_device(*process, arguments.device);
  auto* jobs =
      add_setting(*process, "--jobs", arguments.jobs, "N", "How many inputs to work on at once");
  auto* overwrite = process->add_flag("--overwrite", arguments.overwrite, "Replace outputs");
  process->add_flag("--skip-existing", arguments.skip_existing, "Skip inputs whose output exists")
      ->excludes(overwrite);
  auto* shard = add_shard(*process, arguments.shard, "inputs");
  process->add_flag("--continuous", arguments.continuous, "Take the inputs as one recording")
      ->excludes(shard, jobs);
  return process;
}

/// CLI11 would repeat the argument, which may be a URL with its password.
void refuse_leftovers(const CLI::App& command) {
  const auto leftovers = command.remaining();
  const auto first = std::ranges::find_if(leftovers, [](const auto& text) { return text != "--"; });
  if (first == leftovers.end()) return;

  std::vector<std::string> names;
  if (first->starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    const std::string flag = first->substr(0, first->find('='));
    throw UsageError(fmt::format("unknown option{}; {}", mention(flag),
                                 advise(flag, {names.begin(), names.end()})));
  }
  for (const CLI::App* each : command.get_subcommands({})) names.push_back(each->get_name());
  if (names.empty()) {
    throw UsageError(
        fmt::format("unexpected argument{}; quote a value that has spaces in it", mention(*first)));
  }
  names.insert(names.end(), {"--help", "--version"});
  throw UsageError(fmt::format("unknown command{}; {}", mention(*first),
                               advise(*first, {names.begin(), names.end()})));
}

}  // namespace

std::string_view version() { return CUTWATER_VERSION; }

int run_command_line(int argc, const char* const* argv) {
  CLI::App app("Filters, exact graph cuts and redaction for live video, on the GPU.", "cutwater");
  app.allow_extras();
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", fmt::format("cutwater {}", version()));

  RunArguments run_arguments;
  ProcessArguments process_arguments;
  std::string subject;
  const CLI::App* run = add_run(app, run_arguments);
  const CLI::App* process = add_process(app, process_arguments);
  CLI::App* check = app.add_subcommand("check", "Validate a config, without opening any camera");
  check->add_option("FILE", subject, "The config")->type_name("")->required();
  CLI::App* probe = app.add_subcommand("probe", "Show what a source sends, or why it fails");
  probe->add_option("SOURCE", subject, "A URL, a file or /dev/videoN")->type_name("")->required();
  const CLI::App* devices =
      app.add_subcommand("devices", "List the GPUs, and the decoders and encoders that open");
  app.footer("`cutwater COMMAND --help` lists a command's options.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see --help", error.what()));
  }
  refuse_leftovers(app);
  for (const CLI::App* command : app.get_subcommands()) refuse_leftovers(*command);

  if (*run) return run_command(run_arguments);
  if (*process) return process_command(process_arguments);
  if (*check) return check_command(subject);
  if (*probe) return probe_command(subject);
  if (*devices) return devices_command();
  throw UsageError(fmt::format("a command is required\n\n{}", app.help()));
}

}  // namespace cutwater::daemon
