#include "daemon/process/plan.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "core/settings/text.hpp"
#include "daemon/process/input_files.hpp"
#include "output/file/file_writer.hpp"

namespace cutwater::daemon {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view name_field = "{name}";
constexpr std::string_view dir_field = "{dir}";

std::string fill_name(const std::string& output, const std::string& input) {
  const std::string stem = input == "-" ? "stdin" : fs::path(input).stem().string();
  const std::string folder = fs::absolute(input).lexically_normal().parent_path().filename();
  // Piece by piece, so that a folder that is called `{name}` stays as it is.
  std::string filled;
  std::string_view rest = output;
  for (auto at = rest.find(dir_field); at != std::string_view::npos; at = rest.find(dir_field)) {
    filled += replace_all(std::string(rest.substr(0, at)), name_field, stem) + folder;
    rest.remove_prefix(at + dir_field.size());
  }
  return filled + replace_all(std::string(rest), name_field, stem);
}

/// The files whose presence shows that the job is done, with `-` for standard output.
std::vector<std::string> files_of(const FileJob& job) {
  std::vector<std::string> files;
  if (job.output != "null") files.push_back(output::finished_file(job.output).value_or("-"));
  for (const auto& list : {job.events, job.objects}) {
    if (list) files.push_back(*list);
  }
  return files;
}

void refuse_clashes(const std::vector<FileJob>& jobs, const FileJob& targets,
                    const InputFiles& inputs) {
  std::map<fs::path, std::string> written_from;
  for (FileJob job : jobs) {
    // Inputs may share these, so they count only once.
    if (job.events == targets.events && !written_from.empty()) job.events.reset();
    if (job.objects == targets.objects && !written_from.empty()) job.objects.reset();
    std::set<fs::path> own;
    for (const std::string& file : files_of(job)) {
      inputs.protect_from(file);
      if (!own.insert(fs::path(file).lexically_normal()).second) {
        throw UsageError(
            fmt::format("two of -o, --events and --objects would both write {}", file));
      }
      const auto [other, is_new] =
          written_from.emplace(fs::path(file).lexically_normal(), job.input);
      if (!is_new) {
        throw UsageError(fmt::format(
            "{} and {} would both be written to {}; with several inputs, "
            "OUTPUT needs {} and the inputs' stems must differ",
            other->second, job.input, job.output == "null" ? file : job.output, name_field));
      }
    }
  }
}

bool is_wanted(const FileJob& job, IfExists if_exists) {
  if (if_exists == IfExists::overwrite) return true;
  std::vector<std::string> files = files_of(job);
  std::erase(files, "-");
  const auto is_there = [](const std::string& file) {
    std::error_code unknown;
    return fs::exists(fs::symlink_status(file, unknown));
  };
  const auto existing = std::ranges::find_if(files, is_there);
  if (existing == files.end()) return true;
  if (if_exists == IfExists::refuse) {
    throw UsageError(fmt::format("{} exists; add --overwrite or --skip-existing", *existing));
  }
  if (!std::ranges::all_of(files, is_there)) {
    throw UsageError(fmt::format("{} exists, but not all the other results of {}; add --overwrite",
                                 *existing, job.input));
  }
  log::info("skipping {}: {} exists", job.input, *existing);
  return false;
}

}  // namespace

bool shares_a_file(const FileJob& targets) {
  const auto is_shared = [](const std::optional<std::string>& target) {
    return target && target->find(name_field) == std::string::npos;
  };
  return is_shared(targets.events) || is_shared(targets.objects);
}

std::vector<FileJob> plan_jobs(std::vector<std::string> inputs, const FileJob& targets,
                               IfExists if_exists, const Shard& shard) {
  output::check_file_target(targets.output);
  if (targets.output == "-" && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("-o - writes raw video, and standard output is a terminal");
  }
  if (shard.count > 1 && shares_a_file(targets)) {
    throw UsageError(fmt::format("with --shard, --events and --objects need {}", name_field));
  }
  if (if_exists == IfExists::skip && inputs.size() > 1 && shares_a_file(targets)) {
    throw UsageError(
        fmt::format("with --skip-existing, --events and --objects need {}", name_field));
  }
  // Instances agree on their shares even if their shells order the same files differently.
  if (shard.count > 1) std::ranges::sort(inputs);

  std::vector<FileJob> all;
  all.reserve(inputs.size());
  for (const std::string& input : inputs) {
    if (input.find("://") != std::string::npos) {
      throw UsageError("process reads files; `cutwater run` takes a camera's URL");
    }
    FileJob& job = all.emplace_back(FileJob{input, fill_name(targets.output, input)});
    if (targets.events) job.events = fill_name(*targets.events, input);
    if (targets.objects) job.objects = fill_name(*targets.objects, input);
  }
  refuse_clashes(all, targets, InputFiles(inputs));

  std::vector<FileJob> ours;
  for (std::size_t i = shard.index; i < all.size(); i += shard.count) {
    if (is_wanted(all[i], if_exists)) ours.push_back(all[i]);
  }
  return ours;
}

}  // namespace cutwater::daemon
