#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/config/shard.hpp"

namespace cutwater::daemon {

/// An input, and where its results go.
struct FileJob {
  std::string input;
  std::string output;
  std::optional<std::string> events, objects;
};

/// Whether a target without `{name}` collects the events or objects of all inputs.
bool shares_a_file(const FileJob& targets);

enum class IfExists { refuse, overwrite, skip };

/// This shard's work, with `{name}` in `targets` filled in for each input. Before anything is
/// written it throws a UsageError for an output that exists, that is an input, or that two inputs
/// share.
std::vector<FileJob> plan_jobs(std::vector<std::string> inputs, const FileJob& targets,
                               IfExists if_exists, const Shard& shard);

}  // namespace cutwater::daemon
