#include "daemon/process/plan.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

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

std::string fill_name(const std::string& output, const std::string& input) {
  return replace_all(output, name_field, input == "-" ? "stdin" : fs::path(input).stem().string());
}

void refuse_clashes(const std::vector<FileJob>& jobs, const InputFiles& inputs) {
  std::map<fs::path, std::string> written_from;
  for (const FileJob& job : jobs) {
    if (job.output == "null") continue;
    const std::string file = output::finished_file(job.output).value_or("-");
    inputs.protect_from(file);
    const auto [other, is_new] = written_from.emplace(fs::path(file).lexically_normal(), job.input);
    if (!is_new) {
      throw UsageError(
          fmt::format("{} and {} would both be written to {}; with several inputs, "
                      "OUTPUT needs {} and the inputs' stems must differ",
                      other->second, job.input, job.output, name_field));
    }
  }
}

bool is_wanted(const FileJob& job, IfExists if_exists) {
  const auto file = output::finished_file(job.output);
  std::error_code unknown;
  if (if_exists == IfExists::overwrite || !file ||
      !fs::exists(fs::symlink_status(*file, unknown))) {
    return true;
  }
  if (if_exists == IfExists::refuse) {
    throw UsageError(fmt::format("{} exists; add --overwrite or --skip-existing", *file));
  }
  log::info("skipping {}: {} exists", job.input, *file);
  return false;
}

}  // namespace

std::vector<FileJob> plan_jobs(std::vector<std::string> inputs, const std::string& output,
                               IfExists if_exists, const Shard& shard) {
  output::check_file_target(output);
  if (output == "-" && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("-o - writes raw video, and standard output is a terminal");
  }
  // Instances agree on their shares even if their shells order the same files differently.
  if (shard.count > 1) std::ranges::sort(inputs);

  std::vector<FileJob> all;
  all.reserve(inputs.size());
  for (const std::string& input : inputs) {
    if (input.find("://") != std::string::npos) {
      throw UsageError("process reads files; `cutwater run` takes a camera's URL");
    }
    all.push_back({input, fill_name(output, input)});
  }
  refuse_clashes(all, InputFiles(inputs));

  std::vector<FileJob> ours;
  for (std::size_t i = shard.index; i < all.size(); i += shard.count) {
    if (is_wanted(all[i], if_exists)) ours.push_back(all[i]);
  }
  return ours;
}

}  // namespace cutwater::daemon
